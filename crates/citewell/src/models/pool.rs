//! One thread a core for all heavy work. Tasks are short, so a question never waits long.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use anyhow::anyhow;
use futures::stream::{self, StreamExt, TryStreamExt};
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::app::lock;
use crate::error::Result;

/// Ingest goes first on one turn in this many, or a steady stream of questions would let every crawl time out.
const INGEST_TURN: usize = 6;

#[derive(Clone, Copy)]
pub enum Priority {
    /// Somebody is waiting.
    Question,
    Ingest,
    /// Looking for a crisis in a refused message. It goes first on every other turn, so it neither waits behind
    /// the questions that caused an overload, nor shuts them out.
    Screening,
}

type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Queues {
    by_priority: Mutex<[VecDeque<Task>; 3]>,
    filled: Condvar,
}

/// Its threads last as long as the process.
pub struct Pool {
    queues: Arc<Queues>,
    threads: usize,
    children: Semaphore,
}

impl Queues {
    fn take(&self, turn: usize) -> Task {
        let order = match turn % INGEST_TURN {
            0 => [Priority::Ingest, Priority::Question, Priority::Screening],
            other if other.is_multiple_of(2) => [Priority::Question, Priority::Screening, Priority::Ingest],
            _ => [Priority::Screening, Priority::Question, Priority::Ingest],
        };
        let mut queues = lock(&self.by_priority);
        loop {
            if let Some(task) = order.iter().find_map(|priority| queues[*priority as usize].pop_front()) {
                return task;
            }
            queues = self.filled.wait(queues).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Pool {
    pub fn start() -> Self {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let pool = Self { queues: Arc::default(), threads, children: Semaphore::new(threads) };
        for _ in 0..pool.threads {
            let queues = pool.queues.clone();
            thread::spawn(move || {
                for turn in 1.. {
                    // A panic drops the task's sender, which is how its caller hears of it.
                    catch_unwind(AssertUnwindSafe(queues.take(turn))).ok();
                }
            });
        }
        pool
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The right to run a child process, of which there is also one a core.
    pub async fn child_turn(&self) -> SemaphorePermit<'_> {
        self.children.acquire().await.expect("the semaphore is never closed")
    }

    /// Runs `work`, unless its caller has given up by the time that its turn comes.
    pub async fn run<T: Send + 'static>(
        &self,
        priority: Priority,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        lock(&self.queues.by_priority)[priority as usize].push_back(Box::new(move || {
            if !sender.is_closed() {
                sender.send(work()).ok();
            }
        }));
        self.queues.filled.notify_one();
        Ok(receiver.await.map_err(|_| anyhow!("a computation panicked"))?)
    }

    /// Runs `work` on each input, across all threads, and keeps the order.
    /// Ingest queues only a few at a time, so that a long document takes turns with other jobs.
    pub async fn map<I, T>(
        &self,
        priority: Priority,
        inputs: Vec<I>,
        work: impl Fn(I) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>>
    where
        I: Send + 'static,
        T: Send + 'static,
    {
        let at_once = match priority {
            Priority::Question | Priority::Screening => inputs.len().max(1),
            Priority::Ingest => 2 * self.threads,
        };
        let work = Arc::new(work);
        let tasks = stream::iter(inputs).map(|input| {
            let work = work.clone();
            self.run(priority, move || work(input))
        });
        tasks.buffered(at_once).try_collect().await
    }
}
