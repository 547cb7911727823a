//! Threads and locks.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::model::Result;

/// A panic on another thread ends the run anyway, so a poisoned lock needs no care.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` for each item on up to `jobs` threads. The results are in the items' order.
pub(crate) fn each<I: Sync, R: Send>(
    jobs: usize,
    items: &[I],
    work: impl Fn(&I) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let span = tracing::Span::current();
    let worker = || {
        let _span = span.enter();
        loop {
            let index = next.fetch_add(1, SeqCst);
            let Some(item) = items.get(index) else { return };
            let result = work(item).inspect_err(|_| next.store(items.len(), SeqCst));
            lock(&done).push((index, result));
        }
    };
    std::thread::scope(|scope| {
        (1..jobs.min(items.len())).for_each(|_| drop(scope.spawn(worker)));
        worker();
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
