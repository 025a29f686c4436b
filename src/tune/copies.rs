//! Finds copies that later rows would not repeat, such as those that a join or oversampling made. A tree would be
//! scored on having learnt those by heart. A *run* is a row with all its copies.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::data::{Sample, Schema};
use crate::error::{Error, Result};
use crate::memory::{self, TryVec};
use crate::random::mix;
use crate::workers::Workers;

/// Copies share a fold once they make up one row in this many. Where most rows stand alone, the few copies come
/// from the source, and later rows will have their share of them.
const RAREST_COPIES: usize = 4;
/// A column with more distinct numbers than this is a measurement, which rows share by being copies.
const DISCRETE_VALUES: usize = 32;
/// A row of discrete values is a common case, which later rows will repeat, if it comes this often and makes up one
/// row in so many.
const COMMON_COPIES: usize = 16;
const COMMON_CASES: usize = 48;
/// Copies are no accident if there are this many times more than independent columns would give.
const EXCESS_COPIES: f64 = 4.0;
/// A table that has this share of all the rows that its columns could make lists every case.
const ALL_CASES: f64 = 0.9;

/// What the cells of a run show.
#[derive(Clone, Copy, Default)]
struct Facts {
    hash: u64,
    /// Of a row with these cells, if the columns are independent.
    log_chance: f64,
    /// Whether no other run has one of its measurements.
    is_unique: bool,
}

/// The sets that must share a fold, of `rows` in value order.
pub(super) fn by_copies<'r>(
    rows: &'r [u32],
    columns: &[usize],
    sample: &Sample,
    schema: &Schema,
    workers: &Workers,
) -> Result<Vec<&'r [u32]>> {
    let runs = memory::collect(rows.chunk_by(|&a, &b| sample.compare(a, b, columns).is_eq()))?;
    if (rows.len() - runs.len()) * RAREST_COPIES < rows.len() {
        return memory::collect(rows.chunks(1));
    }
    let (all, mut alike) = (survey(&runs, columns, sample, schema, workers)?, HashMap::new());
    for facts in &all {
        *entry(&mut alike, facts.hash, 0)? += 1;
    }
    // Chance does not make every run a multiple of one number. That many copies stay together, except in a table that
    // lists every case with one answer.
    let lists_cases = alike.len() == runs.len()
        && all.iter().map(|facts| libm::exp(facts.log_chance)).sum::<f64>() >= ALL_CASES;
    let is_multiple = |unit: &usize| runs.iter().all(|run| run.len().is_multiple_of(*unit));
    let shortest = if lists_cases { 1 } else { runs.iter().map(|run| run.len()).min().unwrap_or(1) };
    let unit = (1..=shortest).rev().find(is_multiple).unwrap_or(1);
    let mut sets = Vec::new();
    for (run, Facts { hash, log_chance, is_unique }) in runs.iter().zip(all) {
        let is_common = run.len() >= COMMON_COPIES.max(rows.len() / COMMON_CASES) && !is_unique;
        let is_unlikely = (run.len() - 1) as f64 > EXCESS_COPIES * libm::exp(log_chance) * rows.len() as f64;
        let together = match () {
            _ if is_common => 1,
            // The same cells with another y would show that the rows were drawn apart.
            _ if alike[&hash] == 1 && (is_unique || is_unlikely) => run.len(),
            _ => unit,
        };
        sets.try_extend(run.chunks(together))?;
    }
    Ok(sets)
}

/// It reads only the cells that are not 0, so its time follows the stored cells of a sparse table.
fn survey(
    runs: &[&[u32]],
    columns: &[usize],
    sample: &Sample,
    schema: &Schema,
    workers: &Workers,
) -> Result<Vec<Facts>> {
    let (rows, mut counts) = (runs.iter().map(|run| run.len()).sum::<usize>(), HashMap::new());
    let (mut all, mut log_chance_of_zeros) = (memory::filled(runs.len(), Facts::default())?, 0.0);
    let log_share = |count: usize| libm::log(count as f64 / rows as f64);
    let mut add = |column: usize, cells: &[(usize, f64)]| {
        counts.clear();
        for &(run, value) in cells {
            *entry(&mut counts, value.to_bits(), 0)? += runs[run].len();
        }
        let zeros = rows - counts.values().sum::<usize>();
        let is_measured = schema.columns.get(column).is_some_and(|column| column.kind.is_ordered())
            && counts.len() > DISCRETE_VALUES;
        let of_zero = if zeros > 0 { log_share(zeros) } else { 0.0 };
        log_chance_of_zeros += of_zero;
        for &(run, value) in cells {
            let (facts, count) = (&mut all[run], counts[&value.to_bits()]);
            facts.hash = mix(facts.hash ^ value.to_bits(), column as u64);
            facts.log_chance += log_share(count) - of_zero;
            facts.is_unique |= is_measured && count == runs[run].len();
        }
        workers.check()
    };
    // Neighbouring columns of 0 and 1 that never both have a 1 count as one column, which they are if they are one-hot.
    let (mut hot, mut is_hot) = (Vec::new(), memory::filled(runs.len(), false)?);
    let firsts = memory::collect(runs.iter().map(|run| run[0]))?;
    sample.nonzero_by_column(&firsts, columns, |column, cells| {
        if cells.iter().any(|cell| cell.1 != 1.0) {
            return add(column, cells);
        }
        if cells.iter().any(|cell| is_hot[cell.0]) {
            add(schema.columns.len(), &hot)?;
            hot.drain(..).for_each(|(run, _)| is_hot[run] = false);
        }
        cells.iter().for_each(|cell| is_hot[cell.0] = true);
        hot.try_extend(cells.iter().map(|cell| (cell.0, column as f64)))
    })?;
    add(schema.columns.len(), &hot)?;
    all.iter_mut().for_each(|facts| facts.log_chance += log_chance_of_zeros);
    Ok(all)
}

pub(super) fn entry<K: Eq + Hash>(map: &mut HashMap<K, usize>, key: K, initial: usize) -> Result<&mut usize> {
    map.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
    Ok(map.entry(key).or_insert(initial))
}
