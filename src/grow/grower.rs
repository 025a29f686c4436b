//! The choice of a grower.

use super::{greedy, guided};
use crate::draft::Draft;
use crate::error::Result;
use crate::split::rules::Rules;
use crate::table::root::Table;
use crate::workers::Workers;

#[derive(Clone, Copy)]
pub(crate) enum Grower {
    Greedy,
    /// With this many synthetic rows for each training row.
    Guided(usize),
}

impl Grower {
    pub fn grow(self, table: Table, rules: &Rules, workers: &Workers) -> Result<Draft> {
        match self {
            Self::Greedy => greedy::grow(table, rules, workers).map(Draft::new),
            Self::Guided(guide_rows) => guided::Guide::new(&table, rules, guide_rows, workers).grow(),
        }
    }

    /// The progress that it makes on this many rows.
    pub fn planned_rows(self, rows: usize) -> usize {
        match self {
            Self::Greedy => rows,
            Self::Guided(guide_rows) => guided::planned_rows(rows, guide_rows),
        }
    }
}
