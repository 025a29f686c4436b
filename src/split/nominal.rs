//! The best split of a column of categories or intervals.

use super::chance::Chance;
use super::groups::Groups;
use super::multiway;
use super::rules::Branching;
use super::subsets::{Buffers, Grouping, Subsets};
use crate::error::Result;
use crate::kernels::candidates::{Candidate, Candidates};
use crate::kernels::scorer::Scorer;
use crate::table::columns::{Columns, Scale};

/// What one thread needs for it.
#[derive(Default)]
pub(super) struct Scratch {
    /// Those of the column that is being searched.
    pub groups: Groups,
    pub buffers: Buffers,
}

/// The search in one node.
#[derive(Clone, Copy)]
pub(super) struct Nominal<'a> {
    pub columns: &'a Columns<'a>,
    pub scorer: &'a Scorer<'a>,
    pub branching: Branching,
    /// The least weight of two of a split's branches.
    pub min_branch_weight: f64,
    pub chance: Option<Chance>,
}

impl Nominal<'_> {
    /// Adds the column's best split, charged for its categories, and missing against present, which is not.
    pub fn add_candidates(
        &self,
        column: usize,
        scratch: &mut Scratch,
        candidates: &mut Candidates,
    ) -> Result<()> {
        if scratch.groups.all.len() < 2 {
            return Ok(());
        }
        let (share, bound) = self.chance.map_or((1.0, f64::MAX), |chance| {
            chance.real_share(self.columns, column, &scratch.groups, self.scorer)
        });
        if share > 0.0
            && !candidates.is_beaten(column, bound * share)
            && let Some(Grouping { gain, cut, balance }) = self.best(column, scratch)?
        {
            candidates.add(Candidate { gain: gain * share, column, cut, balance })?;
        }
        self.add_missing_against_present(column, scratch, candidates)
    }

    pub fn add_missing_against_present(
        &self,
        column: usize,
        scratch: &mut Scratch,
        candidates: &mut Candidates,
    ) -> Result<()> {
        if scratch.groups.has_missing
            && scratch.groups.all.len() > 1
            && let Some(Grouping { gain, cut, balance }) =
                self.two_way(scratch, |subsets| subsets.missing_against_present())?
        {
            candidates.add(Candidate { gain, column, cut, balance })?;
        }
        Ok(())
    }

    /// The column's best split, with its whole gain. It leaves each group's branch in the buffers.
    pub fn best(&self, column: usize, scratch: &mut Scratch) -> Result<Option<Grouping>> {
        if self.branching == Branching::Multiway && !multiway::has_rare_value(&scratch.groups, self.scorer) {
            return multiway::split(
                &scratch.groups,
                self.scorer,
                self.min_branch_weight,
                &mut scratch.buffers.branches,
            );
        }
        self.two_way(scratch, |subsets| match self.columns.all[column].scale {
            Scale::Intervals(_) => subsets.of_intervals(),
            _ => subsets.of_categories(),
        })
    }

    fn two_way(
        &self,
        Scratch { groups, buffers }: &mut Scratch,
        search: impl FnOnce(Subsets) -> Result<Option<Grouping>>,
    ) -> Result<Option<Grouping>> {
        let scorer = self.scorer.with_min_weight(self.min_branch_weight);
        let mut found = search(Subsets::new(groups, &scorer, buffers)?)?;
        if let (Some(found), Branching::Multiway) = (&mut found, self.branching) {
            found.gain = multiway::two_way_gain(groups, &scorer, &buffers.branches, &mut buffers.amounts)?;
        }
        Ok(found)
    }
}
