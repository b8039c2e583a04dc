//! Who works on which job. A worker holds a lease, not a transaction, and each new lease voids the one before.

use std::time::{Duration, Instant};

use super::{by_id, cancel};
use crate::database::Conn;
use crate::sql::sql;
use crate::types::millis;
use crate::{Error, Job, JobId, JobKind, JobStatus, Namespace, NamespaceId, Result, Store, namespaces};

/// How long a job stays with a worker that has gone silent.
pub(super) const LEASE: Duration = Duration::from_secs(30);

const GIVE_BACK: &str = "UPDATE jobs SET owner = NULL, attempt = attempt + 1";

/// The right to work on a job.
#[derive(Clone, Debug)]
pub struct Lease {
    /// The job as it was when it was claimed.
    pub job: Job,
    claimed: Instant,
}

impl Lease {
    /// The job's running time, under this lease and all before it.
    pub fn spent(&self) -> Duration {
        Duration::from_millis(self.job.spent_ms.unsigned_abs()) + self.claimed.elapsed()
    }
}

/// A job that nobody is working on.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Waiting {
    /// The job's id.
    pub id: JobId,
    /// The account that it belongs to.
    pub account: String,
    /// What it does.
    pub kind: JobKind,
    /// The id of its namespace.
    pub namespace_id: NamespaceId,
}

impl Store {
    /// Jobs that may be free to claim: the oldest of each account first, then the second oldest, and so on.
    pub async fn waiting_jobs(&self) -> Result<Vec<Waiting>> {
        let mut conn = self.db.snapshot().await?;
        let select = "SELECT id, account, kind, namespace_id FROM jobs j
                      WHERE status = 'processing' AND lease_until < $1 AND NOT (kind = 'refresh' AND EXISTS (
                          SELECT 1 FROM jobs other WHERE other.status = 'processing' AND other.account = j.account
                          AND other.namespace_id = j.namespace_id AND other.kind = 'refresh'
                          AND other.attempt > 0 AND other.id <> j.id))
                      ORDER BY row_number() OVER (PARTITION BY account, kind ORDER BY created_at, id), created_at
                      LIMIT 256";
        conn.all(sql!(select, conn.now)).await
    }

    /// Takes a job, unless it has ended, is another's, or is a refresh that must wait for another.
    pub async fn claim(&self, id: &JobId, namespace: &NamespaceId) -> Result<Option<Lease>> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, namespace).await?;
        let Some(job) = tx.lock::<Job>(by_id(id)).await? else { return Ok(None) };
        let reserved_here = job.attempt == 0 && job.owner.as_ref() == Some(&self.owner.id);
        if job.status != JobStatus::Processing || (job.lease_until >= tx.now && !reserved_here) {
            return Ok(None);
        }
        if job.kind == JobKind::Refresh && !has_the_turn(&mut tx, &job, reserved_here).await? {
            if reserved_here {
                tx.execute(sql!("UPDATE jobs SET lease_until = $2 WHERE id = $1", id, tx.now + LEASE)).await?;
            }
            return tx.commit().await.map(|()| None);
        }
        // A worker that stops in good order gives up its name.
        let crashed = i64::from(job.attempt > 0 && job.owner.is_some());
        let claim = "UPDATE jobs SET attempt = attempt + 1, setbacks = setbacks + $2, owner = $3, lease_until = $4
                     WHERE id = $1 RETURNING *";
        let job = tx.one(sql!(claim, id, crashed, self.owner.id, tx.now + LEASE)).await?;
        tx.commit().await?;
        Ok(Some(Lease { job, claimed: Instant::now() }))
    }

    /// Keeps the lease alive, or fails with [`Error::LeaseLost`].
    pub async fn renew(&self, lease: &Lease) -> Result<()> {
        let mut tx = self.db.write().await?;
        extend(&mut tx, lease, "").await?;
        tx.commit().await
    }

    /// Fails with [`Error::LeaseLost`] if the job was cancelled or taken. Unlike renewing, this writes nothing.
    pub async fn check(&self, lease: &Lease) -> Result<()> {
        let select = sql!("SELECT attempt FROM jobs WHERE id = $1", lease.job.id);
        let attempt: Vec<i64> = self.db.read().await?.column(select).await?;
        if attempt == [lease.job.attempt] { Ok(()) } else { Err(Error::LeaseLost) }
    }

    /// Hands the job back, for any node to go on with at once.
    pub async fn release(&self, lease: &Lease) -> Result<()> {
        let mut tx = self.db.write().await?;
        extend(&mut tx, lease, "").await?;
        tx.execute(sql!(format!("{GIVE_BACK}, lease_until = 0 WHERE id = $1"), lease.job.id)).await?;
        tx.commit().await
    }

    /// Hands back a job whose work failed, to be tried again after the next of `pauses`. Progress starts them over.
    /// If none is left, the lease is kept and the result is `false`.
    pub async fn retry(&self, lease: &Lease, pauses: &[Duration]) -> Result<bool> {
        let mut tx = self.db.write().await?;
        extend(&mut tx, lease, "").await?;
        let Some(pause) = pauses.get(tx.one::<Job>(by_id(&lease.job.id)).await?.setbacks as usize) else {
            return Ok(false);
        };
        let retry = format!("{GIVE_BACK}, setbacks = setbacks + 1, lease_until = $2 WHERE id = $1");
        tx.execute(sql!(retry, lease.job.id, tx.now + *pause)).await?;
        tx.commit().await.map(|()| true)
    }

    /// Starts a transaction in which the job makes progress. It holds the namespace's lock and a valid lease.
    pub(crate) async fn advance(&self, lease: &Lease) -> Result<(Conn, Namespace)> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock(&mut tx, &lease.job.namespace_id).await?;
        extend(&mut tx, lease, ", setbacks = 0").await?;
        Ok((tx, namespace))
    }
}

async fn extend(tx: &mut Conn, lease: &Lease, also: &str) -> Result<()> {
    let update = format!("UPDATE jobs SET lease_until = $3, spent_ms = $4{also} WHERE id = $1 AND attempt = $2");
    let update = sql!(update, lease.job.id, lease.job.attempt, tx.now + LEASE, millis(lease.spent()));
    if tx.execute(update).await? == 1 { Ok(()) } else { Err(Error::LeaseLost) }
}

/// Whether no other refresh of the namespace has started. A command runs only its own job, and there may be no
/// server to finish an abandoned one, so a command's job supersedes that rather than wait for ever.
async fn has_the_turn(tx: &mut Conn, job: &Job, supersedes: bool) -> Result<bool> {
    let started = "SELECT * FROM jobs WHERE status = 'processing' AND account = $1 AND namespace_id = $2
                   AND kind = 'refresh' AND attempt > 0 AND id <> $3";
    match tx.optional::<Job>(sql!(started, job.account, job.namespace_id, job.id)).await? {
        Some(other) if supersedes && other.lease_until < tx.now => cancel(tx, &other).await.map(|_| true),
        other => Ok(other.is_none()),
    }
}
