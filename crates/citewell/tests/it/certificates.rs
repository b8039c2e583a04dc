//! Sites whose TLS a browser copes with: one that lacks an intermediate certificate, and one with outdated ciphers.

use std::path::Path;
use std::sync::Arc;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::support::*;

/// Writes `NAME.pem` and `NAME.key`.
fn issue(folder: &Path, name: &str, issuer: Option<&str>, extensions: &[&str]) -> CertificateDer<'static> {
    let signed = issuer.map(|issuer| format!("-CA {issuer}.pem -CAkey {issuer}.key")).unwrap_or_default();
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem {signed}"
    );
    let mut openssl = std::process::Command::new("openssl");
    openssl.args(arguments.split_whitespace()).args(extensions.iter().flat_map(|extension| ["-addext", extension]));
    let output = openssl.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    CertificateDer::from_pem_file(folder.join(format!("{name}.pem"))).unwrap()
}

/// Serves `site` over TLS, with a certificate that says its issuer's is at `issuer_url`. Returns its URL.
async fn behind_tls(site: &Site, folder: &Path, issuer_url: &str) -> String {
    let access = format!("authorityInfoAccess=caIssuers;URI:{issuer_url}");
    let extensions = ["basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1", &access];
    let leaf = issue(folder, "leaf", Some("middle"), &extensions);
    let key = PrivateKeyDer::from_pem_file(folder.join("leaf.key")).unwrap();
    let config =
        ServerConfig::builder_with_provider(Arc::new(default_provider())).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth().with_single_cert(vec![leaf], key).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    let host = site.host.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let Ok(mut client) = acceptor.accept(client).await else { continue };
            let mut site = TcpStream::connect(&host).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut site).await });
        }
    });
    url
}

#[tokio::test]
async fn a_missing_intermediate_is_fetched_under_the_guard_and_trusted_no_further_than_its_root() {
    if !is_installed("openssl") {
        return;
    }
    let (place, site, forbidden) = (Place::new().await, Site::start().await, Site::forbidden().await);
    let folder = place.folder.path();
    issue(folder, "root", None, &[]);
    issue(folder, "stranger", None, &[]);
    let middle = issue(folder, "middle", Some("root"), &[]);
    site.serve("/middle.cer", Reply::new("application/pkix-cert", middle.to_vec()));
    site.graph("/");
    for (issuer_url, trusted, expected) in [
        (site.url("/middle.cer"), "stranger.pem", "no trusted authority issued it"),
        (forbidden.url("/middle.cer"), "root.pem", "install the full certificate chain"),
        (site.url("/middle.cer"), "root.pem", "Indexed 1 page"),
    ] {
        let mut crawl = command(&place.location);
        crawl.args(["crawl", &behind_tls(&site, folder, &issuer_url).await, "--rate-limit-rps", "10"]);
        let output =
            crawl.env("SSL_CERT_FILE", folder.join(trusted)).env_remove("SSL_CERT_DIR").output().await.unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{output:?}");
    }
    assert!(forbidden.requests().is_empty());
}

#[tokio::test]
async fn a_site_that_shares_no_cipher_with_us_is_told_what_to_turn_on() {
    const HANDSHAKE_FAILURE: [u8; 7] = [21, 3, 3, 0, 2, 2, 40];
    let server = Server::start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let (mut client, _) = listener.accept().await.unwrap();
        client.write_all(&HANDSHAKE_FAILURE).await.unwrap();
        tokio::io::copy(&mut client, &mut tokio::io::sink()).await
    });
    let row = server.reported(&server.crawl(json!({ "seed_urls": [url] })).await, &url).await;
    assert!(row["detail"].as_str().unwrap().contains("turn on TLS 1.3"), "{row}");
}
