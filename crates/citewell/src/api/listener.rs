//! Accepting connections, timing out those that stall, and draining them at shutdown.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

const MAX_CONNECTIONS: usize = 4096;
/// For a request's headers, for the next request on an idle connection, and for a client that has stopped reading.
/// It is longer than the minute for which load balancers keep their connections.
const STALL: Duration = Duration::from_secs(65);
const LINGER: Duration = Duration::from_secs(5);

/// Serves until `stop`, then returns once the requests under way have been answered.
pub async fn serve(listener: TcpListener, router: Router, stop: CancellationToken) {
    let (connections, places) = (TaskTracker::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    let accept = async || (places.clone().acquire_owned().await, listener.accept().await);
    while let Some((place, accepted)) = stop.run_until_cancelled(accept()).await {
        match accepted {
            Ok((stream, peer)) => {
                let connection = converse(stream, peer, router.clone(), stop.clone());
                connections.spawn(async move { (connection.await, place) });
            }
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(mut stream: TcpStream, peer: SocketAddr, router: Router, stop: CancellationToken) {
    stream.set_nodelay(true).ok();
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(STALL)).ok();
    let service = TowerToHyperService::new(router.map_request(move |mut request: Request<_>| {
        request.extensions_mut().insert(peer);
        request
    }));
    {
        let mut http = http1::Builder::new();
        let mut connection = pin!(
            http.timer(TokioTimer::new())
                .header_read_timeout(STALL)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
            return;
        }
    }
    // Closing on a body that is still coming would reset the connection, and the client would never see our refusal.
    stream.shutdown().await.ok();
    stop.run_until_cancelled(timeout(LINGER, copy(&mut stream, &mut sink()))).await;
}
