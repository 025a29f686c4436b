//! Threads that live for one call, so that the host may `fork` or `dlclose` between calls.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use fearless_simd::Level;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::memory::{self, TryVec};

/// Told the share of the work that is done, from 0 to 1; returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> bool;

/// A thread is worth starting for about this many nanoseconds of work.
const WORK_PER_THREAD: usize = 250_000;
/// The same where the calling thread works too.
const WORK_PER_SIDE_THREAD: usize = 60_000;
/// A job shorter than this many nanoseconds reports only its start and its end.
pub(crate) const WATCHED_WORK: usize = 2 * WORK_PER_THREAD;
const REPORT_INTERVAL: Duration = Duration::from_millis(50);
const SORTED_AT_ONCE: usize = 1 << 18;
const MAX_THREADS: usize = 1024;
/// A thread's stack, and what glibc maps to give it a heap. Without one, each of its small allocations needs a new
/// page, and those of rayon and of thread start-up abort when there is none.
const ROOM_PER_THREAD: usize = 132 << 20;
pub(crate) const THREAD_NAME: &str = "cdtree";

#[cfg(test)]
thread_local! {
    /// Lets a test cancel at an exact point of a job on its own thread, and count the points.
    pub(crate) static CHECKS_LEFT: std::cell::Cell<i64> = const { std::cell::Cell::new(i64::MAX) };
}

/// What a job may use: threads, vector instructions, and a line to the caller.
pub(crate) struct Workers {
    threads: usize,
    level: Level,
    cancelled: AtomicBool,
    done: AtomicU64,
    planned: AtomicU64,
}

impl Workers {
    /// Runs `job`, which should take about `work` nanoseconds, on at most `threads` threads (0 for the default).
    /// `progress` is only ever called on this thread.
    pub fn run<T: Send>(
        threads: usize,
        level: Level,
        work: usize,
        mut progress: Option<Progress>,
        job: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let watched = progress.is_some() && work > WATCHED_WORK;
        let mut report = |share| progress.as_mut().is_none_or(|report| report(share));
        if !report(0.0) {
            return Err(Error::Cancelled);
        }
        let wanted = useful_threads(threads, work / WORK_PER_THREAD);
        let pool = if wanted > 1 || watched { Threads::start(wanted) } else { None };
        let workers = Self::new(pool.as_ref().map_or(1, |pool| pool.threads.0.len()), level);
        let result = match &pool {
            None => job(&workers),
            Some(Threads { pool, .. }) if watched => workers.watch(pool, job, &mut report),
            Some(Threads { pool, .. }) => pool.install(|| job(&workers)),
        }?;
        workers.check()?;
        if report(1.0) { Ok(result) } else { Err(Error::Cancelled) }
    }

    /// Like [`run`](Self::run), but each thread runs `job`, and their results come back. Where nothing has to be
    /// watched, the calling thread is one of them and starts at once, so far shorter jobs gain from threads.
    pub fn run_on_each<T: Send>(
        threads: usize,
        level: Level,
        work: usize,
        progress: Option<Progress>,
        job: impl Fn(&Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let more = useful_threads(threads, work / WORK_PER_SIDE_THREAD) - 1;
        if progress.is_some() || more == 0 || memory::is_capped() {
            return Self::run(threads, level, work, progress, |workers| {
                workers.map(0..workers.threads, |_| job(workers))
            });
        }
        let (workers, mut results) = (Self::new(1, level), memory::with_capacity(more + 1)?);
        thread::scope(|scope| {
            let start = |_| {
                thread::Builder::new().name(THREAD_NAME.into()).spawn_scoped(scope, || job(&workers)).ok()
            };
            let mut started = memory::with_capacity(more)?;
            started.extend((0..more).map_while(start));
            let own = job(&workers);
            // Each is joined before any error returns, so that none outlives the call.
            let joined =
                started.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            joined.fold(own.map(|own| results.push(own)), |outcome, result| {
                outcome.and(result.map(|own| results.push(own)))
            })
        })?;
        Ok(results)
    }

    fn new(threads: usize, level: Level) -> Self {
        let (cancelled, done, planned) = Default::default();
        Self { threads, level, cancelled, done, planned }
    }

    #[cfg(test)]
    pub fn alone() -> Self {
        Self::new(1, Level::new())
    }

    fn watch<T: Send>(
        &self,
        pool: &ThreadPool,
        job: impl FnOnce(&Self) -> Result<T> + Send,
        report: Progress,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job(self))));
            let mut share = 0.0_f64;
            loop {
                match receiver.recv_timeout(REPORT_INTERVAL) {
                    Ok(result) => return result,
                    // The job panicked, and the scope is about to pass that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                    Err(RecvTimeoutError::Timeout) => {
                        share = share
                            .max(self.done.load(Relaxed) as f64 / self.planned.load(Relaxed).max(1) as f64);
                        if self.check().is_ok() && !report(share.min(0.99)) {
                            self.cancelled.store(true, Relaxed);
                        }
                    }
                }
            }
        })
    }

    /// When this is 1 the job may be outside any pool, and must not call rayon, which would start its global one.
    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn level(&self) -> Level {
        self.level
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        #[cfg(test)]
        if CHECKS_LEFT.replace(CHECKS_LEFT.get() - 1) <= 0 {
            return true;
        }
        self.cancelled.load(Relaxed)
    }

    /// Fails once the caller has cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Adds to the work that progress is measured against. Encoding a table and growing a tree each
    /// [`advance`](Self::advance) by their number of rows.
    pub fn plan(&self, units: usize) {
        self.planned.fetch_add(units as u64, Relaxed);
    }

    pub fn advance(&self, units: usize) {
        self.done.fetch_add(units as u64, Relaxed);
    }

    /// An unstable sort that can be cancelled.
    pub fn sort_by<T>(&self, items: &mut [T], compare: &impl Fn(&T, &T) -> std::cmp::Ordering) -> Result<()> {
        self.check()?;
        if items.len() <= SORTED_AT_ONCE {
            items.sort_unstable_by(compare);
            return Ok(());
        }
        let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, compare);
        self.sort_by(lower, compare)?;
        self.sort_by(upper, compare)
    }

    /// Applies `task` to each item, in parallel. The results, or the first error, do not depend on timing.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        task: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut slots = memory::collect(items.into_iter().map(|item| (Some(item), None)))?;
        let run = |(item, result): &mut (Option<I>, Option<Result<T>>)| {
            *result = item.take().map(|item| self.check().and_then(|()| task(item)));
        };
        if self.threads > 1 && slots.len() > 1 {
            slots.par_iter_mut().with_max_len(1).for_each(run);
        } else {
            slots.iter_mut().for_each(run);
        }
        let mut results = memory::with_capacity(slots.len())?;
        for result in slots.into_iter().filter_map(|(_, result)| result) {
            results.push(result?);
        }
        Ok(results)
    }
}

/// Things that threads put down and pick up.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    pub fn items(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.items().pop().unwrap_or_default()
    }

    /// Drops the item if there is no room for it.
    pub fn give(&self, item: T) {
        drop(self.items().try_push(item));
    }
}

/// Fields drop in order: the pool tells its threads to end, and then they are joined.
struct Threads {
    pool: ThreadPool,
    threads: Joined,
}

struct Joined(Vec<thread::JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Threads {
    /// Starts `wanted` threads, or as many as the system allows.
    fn start(mut wanted: usize) -> Option<Self> {
        let capped = memory::is_capped();
        while wanted > 0 {
            if capped && memory::require_room(wanted.saturating_mul(ROOM_PER_THREAD)).is_err() {
                wanted -= 1;
                continue;
            }
            let mut threads = Joined(memory::with_capacity(wanted).ok()?);
            let built = ThreadPoolBuilder::new()
                .num_threads(wanted)
                .spawn_handler(|worker| {
                    threads.0.push(thread::Builder::new().name(THREAD_NAME.into()).spawn(|| worker.run())?);
                    Ok(())
                })
                .build();
            match built {
                Ok(pool) => {
                    if capped {
                        // Every thread gets its heap before the job can take the room.
                        pool.broadcast(|_| ());
                    }
                    return Some(Self { pool, threads });
                }
                Err(_) => wanted = threads.0.len().min(wanted - 1),
            }
        }
        None
    }
}

/// At most `asked`, or the default if that is 0.
fn useful_threads(asked: usize, useful: usize) -> usize {
    match useful.min(MAX_THREADS) {
        0 | 1 => 1,
        useful => useful.min(if asked == 0 { default_threads() } else { asked }),
    }
}

/// `OMP_NUM_THREADS` where it is set, else the cores that the process may use.
fn default_threads() -> usize {
    let asked =
        std::env::var("OMP_NUM_THREADS").ok().and_then(|list| list.split(',').next()?.trim().parse().ok());
    asked.filter(|&count| count > 0).unwrap_or_else(cores)
}

/// Asking reads files, which takes longer than a small prediction, so each process asks once.
fn cores() -> usize {
    // The process's id above its cores.
    static KNOWN: AtomicU64 = AtomicU64::new(0);
    let (process, mut known) = (u64::from(std::process::id()), KNOWN.load(Relaxed));
    if known >> 32 != process {
        known = process << 32
            | thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS) as u64);
        KNOWN.store(known, Relaxed);
    }
    known as u32 as usize
}
