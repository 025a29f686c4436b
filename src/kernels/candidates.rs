//! Collects candidate splits and applies the tie rule, so that the order in which they arrive does not matter.

use fearless_simd::{f64x8, prelude::*};

use super::lanes::set_bits;
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes};
use crate::memory::TryVec;

/// A way to split a column. Among ties, the least wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    /// A threshold below this place of a list, or below this bin.
    Before { place: u32, missing_left: bool },
    /// A branch for each of the column's categories or intervals.
    Multiway,
    /// The best two subsets of them.
    Subsets,
    /// Missing against present.
    Present,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub gain: f64,
    pub column: usize,
    pub cut: Cut,
    /// For a two-way cut, the weight on one side. For [`Cut::Multiway`], the split information.
    pub balance: f64,
}

/// A pass along one column, with its missing values on one side.
#[derive(Clone, Copy, Default)]
pub(super) struct Pass {
    pub column: usize,
    /// The place of the first step.
    pub start: usize,
    /// The missing rows' weight if they are on the left, else 0.
    pub missing_weight: f64,
}

/// The gain, and the weight on the left, at one step of [`LANES`] passes.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub gains: Lanes,
    pub left_weights: Lanes,
}

#[derive(Default)]
pub(crate) struct Candidates {
    all: Vec<Candidate>,
    /// The best gain known: one for the node, or one for each column when each needs a winner of its own.
    best: Vec<f64>,
    /// The gain and column of the latest candidate that beat all before it.
    leader: (f64, usize),
    tolerance: f64,
}

impl Candidates {
    /// Starts afresh, with one ranking for the node, or with one for each column.
    #[inline]
    pub fn clear(&mut self, rankings: usize, tolerance: f64) -> Result<()> {
        self.best.clear();
        self.clear_in(rankings, tolerance, [])
    }

    /// The same, if no other columns than these will be searched. Each comes with the best gain that is known in it.
    #[inline]
    pub fn clear_in(
        &mut self,
        rankings: usize,
        tolerance: f64,
        columns: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<()> {
        self.all.clear();
        (self.leader, self.tolerance) = ((f64::MIN, 0), tolerance);
        self.best.try_resize(rankings, 0.0)?;
        columns.into_iter().for_each(|(column, gain)| self.best[column] = gain);
        Ok(())
    }

    /// [`clear_like`](Self::clear_like), if no other `columns` will be searched.
    pub fn clear_like_in(&mut self, other: &Self, columns: impl Iterator<Item = usize>) -> Result<()> {
        match other.best.len() {
            1 => self.clear_like(other),
            rankings => {
                self.clear_in(rankings, other.tolerance, columns.map(|column| (column, other.best[column])))
            }
        }
    }

    /// Starts afresh, knowing what `other` knows of the best gains.
    pub fn clear_like(&mut self, other: &Self) -> Result<()> {
        self.clear(other.best.len(), other.tolerance)?;
        self.best.copy_from_slice(&other.best);
        Ok(())
    }

    /// Whether the columns compete, so that one's gain can rule another out.
    #[inline(always)]
    pub fn is_one_ranking(&self) -> bool {
        self.best.len() == 1
    }

    #[inline(always)]
    fn slot(&self, column: usize) -> usize {
        column.min(self.best.len() - 1)
    }

    /// The least gain that can still win.
    #[inline(always)]
    pub fn floor(&self, column: usize) -> f64 {
        self.best[self.slot(column)] - self.tolerance
    }

    /// Notes that a gain below this one, ties apart, is of no interest in `column`.
    #[inline(always)]
    pub fn raise(&mut self, column: usize, gain: f64) {
        let slot = self.slot(column);
        let best = &mut self.best[slot];
        *best = if gain > *best { gain } else { *best };
    }

    /// Whether a split of gain `gain` in `column` must lose to one already added.
    #[inline(always)]
    pub fn is_beaten(&self, column: usize, gain: f64) -> bool {
        gain < self.floor(column) || self.is_led(column, gain)
    }

    /// Whether an earlier column has a candidate of at least `gain`, which beats that gain in any later one.
    #[inline(always)]
    pub fn is_led(&self, column: usize, gain: f64) -> bool {
        self.is_one_ranking() && gain <= self.leader.0 && column > self.leader.1
    }

    #[inline(always)]
    pub fn add(&mut self, candidate: Candidate) -> Result<()> {
        if self.is_beaten(candidate.column, candidate.gain) {
            return Ok(());
        }
        self.raise(candidate.column, candidate.gain);
        if candidate.gain > self.leader.0 {
            self.leader = (candidate.gain, candidate.column);
        }
        self.all.try_push(candidate)
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        other.all.iter().try_for_each(|&candidate| self.add(candidate))
    }

    /// Adds the steps that can still win. `most` is each lane's greatest gain.
    #[inline(always)]
    pub(super) fn add_steps<S: Simd>(
        &mut self,
        passes: &[Pass],
        steps: &[Step],
        most: f64x8<S>,
    ) -> Result<()> {
        if self.is_one_ranking() {
            self.raise(0, most.reduce_max());
        }
        let floor = if self.is_one_ranking() { self.floor(0) } else { -self.tolerance };
        let lanes = most.simd_ge(floor).to_bitmask() & ((1 << passes.len().min(LANES)) - 1);
        let most = most.to_array();
        for lane in set_bits(lanes) {
            let Pass { column, start, missing_weight } = passes[lane];
            if self.is_beaten(column, most[lane]) {
                continue;
            }
            self.raise(column, most[lane]);
            let mut floor = self.floor(column);
            for (place, step) in (start as u32..).zip(steps) {
                let (gain, balance) = (step.gains[lane], step.left_weights[lane]);
                if gain < floor {
                    continue;
                }
                if balance == missing_weight {
                    self.add(Candidate { gain, column, cut: Cut::Present, balance })?;
                    continue;
                }
                self.add(Candidate {
                    gain,
                    column,
                    cut: Cut::Before { place, missing_left: missing_weight > 0.0 },
                    balance,
                })?;
                if gain == most[lane] {
                    break;
                }
                floor = gain.next_up();
            }
        }
        Ok(())
    }

    /// The winner of a single ranking.
    #[inline]
    pub fn best(&self) -> Option<Candidate> {
        let floor = self.floor(0);
        self.all
            .iter()
            .filter(|candidate| candidate.gain >= floor)
            .min_by_key(|candidate| (candidate.column, candidate.cut))
            .copied()
    }

    /// The winner of each column that has one, by rising column.
    pub fn best_of_each_column(&mut self) -> &mut Vec<Candidate> {
        let mut all = std::mem::take(&mut self.all);
        all.retain(|candidate| candidate.gain >= self.floor(candidate.column));
        all.sort_unstable_by_key(|candidate| (candidate.column, candidate.cut));
        all.dedup_by_key(|candidate| candidate.column);
        self.all = all;
        &mut self.all
    }
}
