//! Running a command's own job in the foreground, with a progress bar. A server beside it leaves that job alone.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use citewell_store::{Access, Job, JobStatus};
use indicatif::ProgressBar;
use tokio_util::sync::CancellationToken;

use super::Exit;
use super::options::Global;
use super::output::{self, count};
use super::serve::stop_signal;
use crate::app::App;
use crate::ingest::worker;
use crate::search;

const TICK: Duration = Duration::from_millis(200);

pub struct Runner {
    app: Arc<App>,
    pub access: Access,
    pub stop: CancellationToken,
    bar: ProgressBar,
}

impl Runner {
    pub async fn new(app: Arc<App>, global: &Global, namespace: &str, total: u64) -> Result<Self> {
        let access = global.access();
        if let Some(namespace) = app.store.namespace(&access, namespace).await? {
            namespace.check_embedder(&app.encoders()?.embedder_id)?;
        }
        Ok(Self { app, access, stop: stop_signal()?, bar: output::progress_bar(total) })
    }

    async fn current(&self, job: &Job) -> Result<Job> {
        self.app.store.job(&self.access, &job.id).await?.context("the job is gone")
    }

    /// Returns the job once it has ended. Ctrl-C cancels it.
    pub async fn run(&self, job: Job, done_before: i64) -> Result<Job> {
        let work = async {
            while self.current(&job).await?.status == JobStatus::Processing {
                self.app.store.release_dead_owners().await?;
                match self.app.store.claim(&job.id, &job.namespace_id).await? {
                    Some(lease) => worker::work(&self.app, &lease, &CancellationToken::new()).await,
                    None => tokio::time::sleep(TICK).await,
                }
            }
            self.current(&job).await
        };
        let show = async {
            while let Ok(job) = self.current(&job).await {
                self.bar.set_position((done_before + job.indexed_count) as u64);
                self.bar.set_message(if job.spent_ms == 0 {
                    "waiting for its turn".into()
                } else {
                    count(job.failed_count, "error")
                });
                tokio::time::sleep(TICK).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            ended = work => return ended,
            () = self.stop.cancelled() => {}
            () = show => {}
        }
        Ok(self.app.store.cancel_job(&job, &self.access).await?)
    }

    /// Brings the index up to date now, so that the first question need not.
    pub async fn finish(self, status: JobStatus) -> Result<Exit> {
        self.stop.run_until_cancelled(search::tend(&self.app)).await.transpose()?;
        self.bar.finish_and_clear();
        Ok(match status {
            _ if self.stop.is_cancelled() => Exit::Interrupted,
            JobStatus::Completed => Exit::Done,
            JobStatus::CompletedWithErrors => Exit::Partial,
            JobStatus::Failed | JobStatus::Processing => Exit::Failed,
        })
    }
}
