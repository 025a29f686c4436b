//! The choice of a grower.

use super::{guided, lookahead};
use crate::draft::Draft;
use crate::error::Result;
use crate::split::rules::Rules;
use crate::table::root::Table;
use crate::workers::Workers;

/// The settings of these names. With neither, growth is greedy.
#[derive(Clone, Copy)]
pub(crate) struct Grower {
    pub guide_rows: usize,
    pub lookahead: usize,
}

impl Grower {
    pub fn grow(self, table: Table, rules: &Rules, workers: &Workers) -> Result<Draft> {
        match self.guide_rows {
            0 => lookahead::grow(table, rules, self.lookahead, workers).map(Draft::new),
            rows => guided::Guide::new(&table, rules, rows, workers).grow(self.lookahead),
        }
    }

    /// The progress that it makes on this many rows.
    pub fn planned_rows(self, rows: usize) -> usize {
        let trees = lookahead::planned_trees(self.lookahead);
        match self.guide_rows {
            0 => rows.saturating_mul(trees),
            guide_rows => guided::planned_rows(rows, guide_rows, trees),
        }
    }
}
