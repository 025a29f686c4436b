//! How much growth `"auto"` can afford. It goes by a model of the time, never by a clock, so the tree is repeatable.

use crate::grow::guided::{forest_trees, passes};

/// The unit of work is one row of 20 columns in a whole greedy tree. These are the work for a row in one tree of a
/// forest, for a synthetic row, and for a row in a search of one level with no candidates.
const FOREST_TREE: f64 = 0.65;
const SYNTHETIC_ROW: f64 = 3.0;
const LOOKAHEAD: f64 = 0.055;
/// What a search does besides trying candidates is as much work as this many.
const FIXED_CANDIDATES: f64 = 3.0;
/// A table gets the time of this many trees on so many rows and columns, or more in proportion if it is larger.
const TREES: f64 = 22.0;
const ROWS: f64 = 50_000.0;
const COLUMNS: usize = 20;
/// A row's own work, in cells.
const ROW_CELLS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The work of a whole greedy tree, in shares of the time that the table gets.
    tree: f64,
}

impl Effort {
    /// A regressor has no `classes`.
    pub fn new(rows: usize, columns: usize, classes: usize) -> Self {
        let width = (columns.min(COLUMNS) + ROW_CELLS) as f64 / (COLUMNS + ROW_CELLS) as f64;
        let per_row = if classes == 0 { 1.0 } else { 0.8 + classes as f64 / 20.0 };
        Self { tree: (rows as f64).min(ROWS) * width * per_row / (TREES * ROWS) }
    }

    /// For so many trees on all the rows.
    pub fn times(self, trees: f64) -> Self {
        Self { tree: self.tree * trees }
    }

    /// The share of the time that a tree of so many `levels` takes with these settings.
    pub fn share(self, guide_rows: usize, lookahead: usize, levels: f64) -> f64 {
        let candidates = lookahead as f64;
        let search = match lookahead {
            0 => 0.0,
            1 => LOOKAHEAD * levels * FIXED_CANDIDATES * 2.0,
            // Near the bottom, a share of the candidates get a search of their own.
            _ => {
                LOOKAHEAD
                    * (levels * levels * (candidates + FIXED_CANDIDATES) + 0.75 * candidates * candidates)
            }
        };
        self.tree
            * match guide_rows {
                0 => 1.0 + search,
                _ => {
                    forest_trees(guide_rows) as f64 * FOREST_TREE
                        + passes(guide_rows) as f64 * (SYNTHETIC_ROW + search)
                }
            }
    }
}
