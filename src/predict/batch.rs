//! Predictions for many rows.

use std::sync::{Mutex, PoisonError};

use fearless_simd::Level;

use crate::Result;
use crate::data::{Cells, Matcher, Matrix};
use crate::error::ensure;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, TryVec};
use crate::model::Model;
use crate::route::BLOCK;
use crate::workers::{Progress, Workers};

/// A prediction of fewer steps than this is over before anyone could cancel it.
const WATCHED_STEPS: usize = 50_000_000;

/// Predicts batches into the caller's buffers, on a chosen number of threads.
#[derive(Clone, Copy)]
pub struct Predictor<'m> {
    pub(super) model: &'m Model,
    pub(super) threads: usize,
    level: Level,
    go_on: Option<&'m (dyn Fn() -> bool + Sync)>,
}

impl<'m> Predictor<'m> {
    /// Uses this instruction set in place of the best one, for tests and benchmarks.
    pub fn instruction_set(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Has a long prediction ask `go_on` about 20 times a second, on the calling thread, and stop if it says no.
    pub fn cancellable(self, go_on: &'m (dyn Fn() -> bool + Sync)) -> Self {
        Self { go_on: Some(go_on), ..self }
    }

    /// Writes each row's label, or its label for each output.
    pub fn labels(&self, x: Matrix, out: &mut [i32]) -> Result<()> {
        self.model.require_task(true)?;
        self.look_up(x, self.model.node_labels(), out)
    }

    /// Writes each row's number, or its number for each output.
    pub fn values(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(false)?;
        self.look_up(x, self.model.node_values(), out)
    }

    /// Writes rows by classes, row-major.
    pub fn probabilities(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(true)?;
        let classes = self.model.classes().len();
        self.with_cells(x, false, |x| {
            self.route(x, out, classes, |ends, out| {
                for (out, &node) in out.chunks_exact_mut(classes).zip(ends) {
                    self.model.node_probabilities(node as usize, out);
                }
            })
        })
    }

    /// Writes the node where each row ends: a leaf, or a multiway split that never saw the row's value.
    pub fn nodes(&self, x: Matrix, out: &mut [u32]) -> Result<()> {
        self.with_cells(x, false, |x| self.route(x, out, 1, |ends, out| out.copy_from_slice(ends)))
    }

    /// The nodes that the rows visit, from the root on, end to end. Writes where each row's end in that list.
    pub fn paths(&self, x: Matrix, ends: &mut [usize]) -> Result<Vec<u32>> {
        self.with_cells(x, false, |x| {
            // This refuses what a prediction would.
            self.route(x, ends, 1, |_, _| ())?;
            self.watched(x.rows(), usize::MAX, |work, progress| {
                Workers::run(1, self.level, work, progress, |workers| {
                    let mut visited = Vec::new();
                    for (row, end) in ends.iter_mut().enumerate() {
                        workers.check()?;
                        visited.try_extend(
                            self.model.tree().path(|column| x.get(row, column)).map(|node| node as u32),
                        )?;
                        *end = visited.len();
                    }
                    Ok(visited)
                })
            })
        })
    }

    fn look_up<T: Copy + Send + Sync>(&self, x: Matrix, by_node: &[T], out: &mut [T]) -> Result<()> {
        let width = self.model.output_count();
        let write = |ends: &[u32], out: &mut [T]| match width {
            1 => out.iter_mut().zip(ends).for_each(|(out, &node)| *out = by_node[node as usize]),
            _ => (out.chunks_exact_mut(width).zip(ends))
                .for_each(|(out, &node)| out.copy_from_slice(&by_node[node as usize * width..][..width])),
        };
        self.with_cells(x, false, |x| self.route(x, out, width, write))
    }

    /// Runs `job` on `x` as the tree reads it. Of a frame, that is only the columns that it tests.
    pub(crate) fn with_cells<T>(
        &self,
        x: Matrix,
        keeps_unseen: bool,
        job: impl FnOnce(Cells) -> Result<T>,
    ) -> Result<T> {
        let matcher =
            Matcher { schema: self.model.schema(), indexes: self.model.category_indexes(), keeps_unseen };
        let mut report = self.go_on.map(|go_on| move |_| go_on());
        let progress = report.as_mut().map(|report| report as Progress);
        let x = x.coded(matcher, self.model.router().tested_columns(), self.threads, progress)?;
        self.model.require_columns(x.cells().columns())?;
        ensure!(x.cells().rows() > 0, Shape, "x is empty: it has 0 rows");
        job(x.cells())
    }

    /// Has `write` turn the nodes where some rows end into their `width` places each of `out`.
    fn route<T: Send>(
        &self,
        x: Cells,
        out: &mut [T],
        width: usize,
        write: impl Fn(&[u32], &mut [T]) + Sync,
    ) -> Result<()> {
        let (rows, places) = (x.rows(), out.len());
        ensure!(
            rows.checked_mul(width) == Some(places),
            Shape,
            "the output has {places} places for {rows} rows of {width}"
        );
        let (tree, router) = (self.model.tree(), self.model.router());
        if rows == 1
            && let Ok(node) = self.model.apply_only_row(x)
        {
            write(&[node as u32], out);
            return Ok(());
        }
        let read = match x {
            Cells::Columns { .. } => router.tested_columns().len().min(4 * router.mean_depth),
            Cells::Sparse(sparse) => router.mean_depth + sparse.stored() / rows / 2,
            _ if x.columns() <= MAX_SCREENED_COLUMNS => x.columns() / 16,
            _ => 4 * router.mean_depth,
        };
        let work = rows.saturating_mul(1 + router.mean_depth / 2 + read + width / 2);
        // A thread takes a few blocks at a time, so that one that starts late holds up no other.
        let share = (rows / (32 * BLOCK)).clamp(1, 32) * BLOCK;
        let parts = Mutex::new((0..).step_by(share).zip(out.chunks_mut(share * width)));
        let next_part = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
        let are_finite = self.watched(rows, work, |work, progress| {
            Workers::run_on_each(self.threads, self.level, work, progress, |workers| {
                let (mut ends, mut scratch) = ([0; BLOCK], Vec::new());
                while let Some((first, out)) = next_part() {
                    for (first, out) in (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * width)) {
                        workers.check()?;
                        let ends = &mut ends[..out.len() / width];
                        if !router.route_block(workers.level(), tree, &x, first, ends, &mut scratch)? {
                            return Ok(false);
                        }
                        write(ends, out);
                    }
                }
                Ok(true)
            })
        })?;
        are_finite.contains(&false).then(|| x.infinite_cell()).flatten().map_or(Ok(()), Err)
    }

    /// Gives `job` its work in nanoseconds, and a callback if so many rows could take long.
    fn watched<T>(
        &self,
        rows: usize,
        work: usize,
        job: impl FnOnce(usize, Option<Progress>) -> Result<T>,
    ) -> Result<T> {
        let steps = rows.saturating_mul(self.model.router().depth + self.model.classes().len());
        let mut report = self.go_on.filter(|_| steps > WATCHED_STEPS).map(|go_on| move |_| go_on());
        job(
            if report.is_some() { work.max(steps) } else { work },
            report.as_mut().map(|report| report as Progress),
        )
    }
}

impl std::fmt::Debug for Predictor<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Predictor").field("threads", &self.threads).finish_non_exhaustive()
    }
}

impl Model {
    /// A predictor on at most `threads` threads; 0 is the default count.
    pub fn predictor(&self, threads: usize) -> Predictor<'_> {
        Predictor { model: self, threads, level: crate::instructions::best(), go_on: None }
    }

    /// Each row's label; with several outputs, rows by outputs, row-major.
    pub fn predict_labels<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<i32>> {
        self.collect(x.into(), self.output_count(), Predictor::labels)
    }

    /// Each row's number; with several outputs, rows by outputs, row-major.
    pub fn predict_values<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<f64>> {
        self.collect(x.into(), self.output_count(), Predictor::values)
    }

    /// Rows by classes, row-major.
    pub fn predict_probabilities<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<f64>> {
        self.collect(x.into(), self.classes().len(), Predictor::probabilities)
    }

    /// The node where each row ends.
    pub fn apply<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<u32>> {
        self.collect(x.into(), 1, Predictor::nodes)
    }

    fn collect<'m, T: bytemuck::Zeroable>(
        &'m self,
        x: Matrix,
        width: usize,
        predict: impl FnOnce(&Predictor<'m>, Matrix, &mut [T]) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut out = memory::zeroed(x.rows().saturating_mul(width))?;
        predict(&self.predictor(0), x, &mut out)?;
        Ok(out)
    }
}
