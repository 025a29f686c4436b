//! Deals rows into folds, so that no fold is scored on rows that its tree has as good as seen.

use std::cmp::Reverse;

use hashbrown::HashMap;

use crate::data::copies::{self, entry};
use crate::data::{Sample, Schema};
use crate::error::{Result, ensure};
use crate::memory;
use crate::random::mix;
use crate::workers::Workers;

/// The parts that `"auto"` deals the rows into.
pub(super) const FOLDS: usize = 5;
/// A fold's number is a byte, whose last value stands for none.
pub(crate) const MAX_FOLDS: usize = u8::MAX as usize;
/// With fewer groups or distinct rows than this, every fold is scored.
const ENOUGH_SETS: usize = 4_000;

pub(crate) struct Folds {
    /// By row of `x`.
    pub of_row: Vec<u8>,
    /// The folds that have rows.
    pub count: usize,
    /// The groups, or the rows and sets of copies, that were dealt.
    sets: usize,
    /// The share of the rows that are not copies of another.
    pub distinct_share: f64,
}

impl Folds {
    /// Puts every row in no fold, for when a validation set gives the scores.
    pub fn none(sample: &Sample) -> Result<Self> {
        Ok(Self { of_row: memory::filled(sample.x.rows(), u8::MAX)?, count: 0, sets: 0, distinct_share: 1.0 })
    }

    /// The rows of a group, or else copies of a row, share a fold. Otherwise like rows go to different folds, so each
    /// fold has its share of every class or of every range of y.
    pub fn deal(
        sample: &Sample,
        schema: &Schema,
        count: usize,
        seed: u64,
        workers: &Workers,
    ) -> Result<Self> {
        let columns = memory::collect(schema.read_columns())?;
        let mut rows = sample.in_value_order(&sample.rows, &columns, workers)?;
        let mut sets = match sample.groups {
            Some(groups) => by_group(&mut rows, groups)?,
            None => {
                let runs = copies::runs(&rows, |_| 1.0, (sample, schema), workers)?;
                memory::collect(runs.iter().flat_map(|run| run.rows.chunks(run.together as usize)))?
            }
        };
        let mut folds = Self { count: sets.len().min(count), sets: sets.len(), ..Self::none(sample)? };
        if sample.groups.is_none() {
            folds.distinct_share = sets.len() as f64 / sample.rows.len() as f64;
        }
        // Sets of about one size are dealt together, which keeps the folds even.
        sets.sort_unstable_by_key(|set| (Reverse(set.len().ilog2()), set.as_ptr()));
        for (round, index) in sets.chunks(count).zip(0..) {
            let first = (mix(seed, index) % round.len() as u64) as usize;
            for (place, set) in round.iter().enumerate() {
                set.iter()
                    .for_each(|&row| folds.of_row[row as usize] = ((first + place) % round.len()) as u8);
            }
        }
        Ok(folds)
    }

    /// How many folds to score in place of `planned` even ones. Large groups can leave a fold with few rows, or with
    /// so few groups that its score is luck.
    pub fn scored(&self, planned: usize) -> usize {
        if planned > 0 && self.sets < ENOUGH_SETS {
            return self.count;
        }
        let rows_in = |folds: usize| self.of_row.iter().filter(|&&fold| usize::from(fold) < folds).count();
        let is_enough = |&folds: &usize| 2 * rows_in(folds) * FOLDS >= planned * rows_in(FOLDS);
        (planned..self.count).find(is_enough).unwrap_or(self.count)
    }
}

/// The rows of each group, with the groups in the order of their first rows.
fn by_group<'r>(rows: &'r mut [u32], groups: &[i64]) -> Result<Vec<&'r [u32]>> {
    let (group, mut first_places) = (|row: u32| groups[row as usize], HashMap::new());
    for (place, &row) in rows.iter().enumerate() {
        entry(&mut first_places, group(row), place)?;
    }
    ensure!(
        first_places.len() > 1 || rows.len() == 1,
        Data,
        "groups puts every row in one group; cross-validation needs at least two, so that it can hold one out"
    );
    rows.sort_unstable_by_key(|&row| first_places[&group(row)]);
    memory::collect(rows.chunk_by(|&a, &b| group(a) == group(b)))
}
