//! The chores that a server does on a timer.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use citewell_store::Timestamp;
use futures::FutureExt;

use crate::app::App;
use crate::error::Result;
use crate::{ingest, search};

/// Each runs on its own, so that rebuilding a large index does not hold up a schedule.
pub fn spawn(app: &Arc<App>, tasks: &mut tokio::task::JoinSet<()>) {
    tasks.spawn(every(app.clone(), Duration::from_secs(2), "start due sources", |app| async move {
        Ok(app.store.run_due_sources().await?)
    }));
    tasks.spawn(every(
        app.clone(),
        Duration::from_secs(3),
        "tend indexes",
        |app| async move { search::tend(&app).await },
    ));
    tasks.spawn(every(app.clone(), Duration::from_secs(1), "read stored documents again", |app| async move {
        ingest::reread_outdated(&app).await
    }));
    tasks.spawn(every(app.clone(), Duration::from_secs(5), "scrub deleted documents", |app| async move {
        Ok(app.store.scrub().await?)
    }));
    tasks.spawn(every(app.clone(), Duration::from_mins(5), "prune old rows", |app| async move {
        app.gate.forget_expired();
        Ok(app.store.prune(Timestamp::now()).await?)
    }));
    tasks.spawn(every(app.clone(), Duration::from_hours(1), "sweep orphaned copies", |app| async move {
        Ok(app.store.sweep_orphans(Timestamp::now()).await?)
    }));
}

async fn every<F: Future<Output = Result<()>>>(
    app: Arc<App>,
    pause: Duration,
    what: &str,
    chore: impl Fn(Arc<App>) -> F,
) {
    loop {
        tokio::time::sleep(pause).await;
        // A panic must cost one round, not all that follow.
        let outcome = AssertUnwindSafe(chore(app.clone())).catch_unwind().await;
        if let Ok(Err(error)) = outcome {
            tracing::warn!(%error, "could not {what}");
        }
    }
}
