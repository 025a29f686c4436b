//! Finds copies that later rows would not repeat, such as those that a join or oversampling made. A tree would be
//! scored on having learnt those by heart, and would take each for more evidence. A *run* is a row with all its copies.

use std::hash::Hash;

use hashbrown::HashMap;

use super::{Sample, Schema};
use crate::error::{Error, Result};
use crate::memory::{self, TryVec};
use crate::random::mix;
use crate::workers::Workers;

/// Copies share a fold once they make up one row in this many. Where most rows stand alone, the few copies come
/// from the source, and later rows will have their share of them.
const RAREST_COPIES: f64 = 4.0;
/// A column with more distinct numbers than this is a measurement, which rows share by being copies.
const DISCRETE_VALUES: usize = 32;
/// A row of discrete values is a common case, which later rows will repeat, if it comes this often and makes up one
/// row in so many.
const COMMON_COPIES: f64 = 16.0;
const COMMON_CASES: f64 = 48.0;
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

/// Equal rows, of which each `together` are one observation.
pub(crate) struct Run<'r> {
    pub rows: &'r [u32],
    /// The rows that they stand for.
    pub size: f64,
    pub together: f64,
    /// The same, by those signs alone that a look-up table would not show.
    pub surely_together: f64,
}

/// Whether a table has too few copies to matter, if this many of its `rows` are distinct.
pub(crate) fn are_rare(distinct: usize, rows: f64) -> bool {
    (rows - distinct as f64) * RAREST_COPIES < rows
}

/// The runs of `rows`, which are in value order. Each row stands for a whole number of `repeats`.
pub(crate) fn runs<'r>(
    rows: &'r [u32],
    repeats: impl Fn(u32) -> f64,
    (sample, schema): (&Sample, &Schema),
    workers: &Workers,
) -> Result<Vec<Run<'r>>> {
    let columns = memory::collect(schema.read_columns())?;
    let run = |rows: &'r [u32]| Run {
        rows,
        size: rows.iter().map(|&row| repeats(row)).sum(),
        together: 1.0,
        surely_together: 1.0,
    };
    let mut runs = memory::collect(rows.chunk_by(|&a, &b| sample.compare(a, b, &columns).is_eq()).map(run))?;
    let rows: f64 = runs.iter().map(|run| run.size).sum();
    if are_rare(runs.len(), rows) {
        return Ok(runs);
    }
    let (all, mut alike) = (survey(&runs, rows, &columns, sample, schema, workers)?, HashMap::new());
    for facts in &all {
        *entry(&mut alike, facts.hash, 0)? += 1;
    }
    // Chance does not make every run a multiple of one number. That many copies stay together, except in a table that
    // lists every case with one answer.
    let lists_cases = alike.len() == runs.len()
        && all.iter().map(|facts| libm::exp(facts.log_chance)).sum::<f64>() >= ALL_CASES;
    let unit = if lists_cases { 1.0 } else { runs.iter().map(|run| run.size).fold(0.0, common_divisor) };
    for (run, Facts { hash, log_chance, is_unique }) in runs.iter_mut().zip(all) {
        let is_common = run.size >= COMMON_COPIES.max((rows / COMMON_CASES).floor()) && !is_unique;
        let is_unlikely = run.size - 1.0 > EXCESS_COPIES * libm::exp(log_chance) * rows;
        [run.together, run.surely_together] =
            [is_unique || is_unlikely, is_unique].map(|is_copied| match () {
                _ if is_common => 1.0,
                // The same cells with another y would show that the rows were drawn apart.
                _ if alike[&hash] == 1 && is_copied => run.size,
                _ => unit,
            });
    }
    Ok(runs)
}

fn common_divisor(mut a: f64, mut b: f64) -> f64 {
    while b > 0.0 {
        (a, b) = (b, a % b);
    }
    a
}

/// It reads only the cells that are not 0, so its time follows the stored cells of a sparse table.
fn survey(
    runs: &[Run],
    rows: f64,
    columns: &[usize],
    sample: &Sample,
    schema: &Schema,
    workers: &Workers,
) -> Result<Vec<Facts>> {
    let mut counts = HashMap::new();
    let (mut all, mut log_chance_of_zeros) = (memory::filled(runs.len(), Facts::default())?, 0.0);
    let log_share = |count: f64| libm::log(count / rows);
    let mut add = |column: usize, cells: &[(usize, f64)]| {
        counts.clear();
        for &(run, value) in cells {
            *entry(&mut counts, value.to_bits(), 0.0)? += runs[run].size;
        }
        let zeros = rows - cells.iter().map(|cell| runs[cell.0].size).sum::<f64>();
        let is_measured = schema.columns.get(column).is_some_and(|column| column.kind.is_ordered())
            && counts.len() > DISCRETE_VALUES;
        let of_zero = if zeros > 0.0 { log_share(zeros) } else { 0.0 };
        log_chance_of_zeros += of_zero;
        for &(run, value) in cells {
            let (facts, count) = (&mut all[run], counts[&value.to_bits()]);
            facts.hash = mix(facts.hash ^ value.to_bits(), column as u64);
            facts.log_chance += log_share(count) - of_zero;
            facts.is_unique |= is_measured && count == runs[run].size;
        }
        workers.check()
    };
    // Neighbouring columns of 0 and 1 that never both have a 1 count as one column, which they are if they are one-hot.
    let (mut hot, mut is_hot) = (Vec::new(), memory::filled(runs.len(), false)?);
    let firsts = memory::collect(runs.iter().map(|run| run.rows[0]))?;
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

pub(crate) fn entry<K: Eq + Hash, V>(map: &mut HashMap<K, V>, key: K, initial: V) -> Result<&mut V> {
    map.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
    Ok(map.entry(key).or_insert(initial))
}
