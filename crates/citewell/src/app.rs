//! What one process shares among its requests and jobs.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use citewell_crawl::{AddressRules, GuardedClient, Renderer};
use citewell_store::{Access, Location, Store};
use ipnet::IpNet;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};

use crate::answer::LanguageModel;
use crate::api::Gate;
use crate::error::{Error, Result};
use crate::metrics::Metrics;
use crate::models::{Encoders, LocalModels, Pool, Priority};
use crate::search::Indexes;

/// Beyond this, a question would wait for seconds, and is refused at once instead.
const SEARCHES_PER_CORE: usize = 24;
/// How long a refused message waits to be screened for a crisis.
const SCREENING_PATIENCE: Duration = Duration::from_secs(10);

/// The operator's choices.
#[derive(Default)]
pub struct Config {
    pub allow_addresses: Vec<IpNet>,
    pub dns_server: Option<SocketAddr>,
    pub trusted_proxies: Vec<IpNet>,
    /// `None` lets a crawl run for as long as it needs.
    pub crawl_budget: Option<Duration>,
    pub language_model: Option<LanguageModel>,
}

pub struct App {
    pub config: Config,
    pub store: Store,
    pub client: Arc<GuardedClient>,
    pub renderer: Arc<Renderer>,
    pub pool: Pool,
    pub indexes: Indexes,
    pub gate: Gate,
    pub metrics: Metrics,
    pub data_dir: PathBuf,
    searches: Semaphore,
    screening: Semaphore,
    /// Spare the workers from waiting for their next poll.
    pub jobs_changed: Notify,
    pub outbox_changed: Notify,
    encoders: OnceLock<Arc<Encoders>>,
}

impl App {
    pub async fn open(location: &Location, config: Config) -> Result<Arc<Self>> {
        let pool = Pool::start();
        let rules = AddressRules { allowed: config.allow_addresses.clone() };
        Ok(Arc::new(Self {
            store: Store::open(location).await?,
            client: Arc::new(GuardedClient::new(rules, config.dns_server)),
            renderer: Arc::default(),
            indexes: Indexes::new(location.data_dir.join("indexes")),
            gate: Gate::default(),
            metrics: Metrics::default(),
            data_dir: location.data_dir.clone(),
            searches: Semaphore::new(SEARCHES_PER_CORE * pool.threads()),
            screening: Semaphore::new(1),
            jobs_changed: Notify::new(),
            outbox_changed: Notify::new(),
            encoders: OnceLock::new(),
            pool,
            config,
        }))
    }

    pub fn set_encoders(&self, encoders: Encoders) {
        self.encoders.get_or_init(|| Arc::new(encoders));
    }

    pub fn encoders(&self) -> Result<Arc<Encoders>> {
        self.encoders.get().cloned().ok_or(Error::NotReady)
    }

    pub fn models<'a>(&'a self, access: &'a Access) -> Result<LocalModels<'a>> {
        Ok(LocalModels {
            encoders: self.encoders()?,
            pool: &self.pool,
            account: &access.account,
            priority: Priority::Question,
        })
    }

    /// The right to screen a refused message for a crisis. One at a time cannot crowd out those who were admitted.
    pub async fn turn_to_screen(&self) -> Result<SemaphorePermit<'_>> {
        let turn = tokio::time::timeout(SCREENING_PATIENCE, self.screening.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or(Error::Overloaded)
    }

    /// The right to search, held for as long as the search takes.
    pub fn place_to_search(&self) -> Result<SemaphorePermit<'_>> {
        self.searches.try_acquire().map_err(|_| Error::Overloaded)
    }
}

/// Locks one of the process's caches, none of which a panic can leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
