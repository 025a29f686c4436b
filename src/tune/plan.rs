//! Which trees `"auto"` grows. It depends on the size of the table and the caller's settings alone.

use crate::data::Sample;
use crate::{Algorithm, Criterion, Params, Result, memory};

/// The parts that the rows are dealt into.
pub(super) const FOLDS: usize = 5;
/// From this many rows on, the search is kept to the time of a few plain fits.
const LARGE: usize = 10_000;
/// A large table scores only as many folds as it takes to hold out this many rows.
const ENOUGH_HELD_OUT: usize = 4_000;
/// The most synthetic rows for one training row, in all, and counted in cells.
const GUIDE_ROWS: usize = 24;
const GUIDE_TOTAL: usize = 30_000;
const GUIDE_CELLS: usize = 3_000_000;

pub(super) struct Plan {
    /// The first is preferred.
    pub candidates: Vec<Params>,
    /// The folds that are scored; 0 with a validation set.
    pub folds: usize,
}

impl Plan {
    pub fn new(sample: &Sample, has_validation: bool, given: &Params) -> Result<Self> {
        let (rows, classify) = (sample.rows.len(), sample.is_classification());
        let is_large = rows >= LARGE;
        let folds = match () {
            _ if has_validation => 0,
            _ if is_large => ENOUGH_HELD_OUT.div_ceil(rows / FOLDS).min(FOLDS),
            _ => FOLDS.min(rows),
        };
        let affordable = GUIDE_TOTAL.min(GUIDE_CELLS / sample.x.columns()) / rows;
        let guide_rows = match given.guide_rows {
            0 if is_large || affordable < 2 => 0,
            0 => affordable.min(GUIDE_ROWS),
            asked => asked,
        };
        let own = if classify { Criterion::Entropy } else { Criterion::SquaredError };
        let criterion = given.criterion.unwrap_or(own);
        let (cart, c45) = (Algorithm::Cart, Algorithm::C45);
        let shapes: &[_] = match classify {
            true => &[(cart, criterion, 1), (c45, own, 1), (cart, Criterion::Gini, 1), (cart, criterion, 3)],
            false => &[(cart, own, 6), (cart, own, 2), (cart, own, 16)],
        };
        let guided = (guide_rows > 0).then_some(((cart, criterion, 1), guide_rows));
        let plain = shapes.iter().map(|&shape| (shape, 0)).filter(|_| given.guide_rows == 0);
        let mut candidates = memory::with_capacity(shapes.len() + 1)?;
        for ((algorithm, criterion, leaf), guide_rows) in guided.into_iter().chain(plain) {
            let candidate = Params {
                algorithm,
                criterion: Some(criterion),
                min_samples_leaf: given.min_samples_leaf.max(leaf),
                guide_rows,
                confidence: None,
                fold_leaves: classify,
                ..given.clone()
            };
            if given.criterion.is_none_or(|asked| asked == criterion) && !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        Ok(Self { candidates, folds })
    }
}
