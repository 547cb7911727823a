//! How the caller ends a run early.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::parallel::lock;

/// Ends a run, and the processes that it started. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_cancelled: Arc<AtomicBool>,
    is_interrupted: Arc<AtomicBool>,
    deadline: Arc<Mutex<Option<Instant>>>,
}

impl Cancel {
    /// Makes what is running, and all that would follow, give [`Stop::Interrupted`](crate::Stop).
    pub fn cancel(&self) {
        self.is_cancelled.store(true, SeqCst);
    }

    /// Ends the running tests as Ctrl-C would, and has the run give its results so far.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, SeqCst);
    }

    /// Whether [`interrupt`](Self::interrupt) has been called.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(SeqCst)
    }

    /// Whether [`cancel`](Self::cancel) has been called, or a time limit is over.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(SeqCst) || lock(&self.deadline).is_some_and(|it| Instant::now() > it)
    }

    /// Does `work`, and cancels just that if it takes longer than `limit`.
    pub fn within<T>(&self, limit: Duration, work: impl FnOnce() -> T) -> T {
        *lock(&self.deadline) = Instant::now().checked_add(limit);
        let done = work();
        *lock(&self.deadline) = None;
        done
    }
}
