//! Which trees `"auto"` grows. It depends on the size of the table and the caller's settings alone.

use super::folds::{FOLDS, LARGE};
use crate::error::Result;
use crate::loss::Criterion;
use crate::memory;
use crate::recipe::Data;
use crate::settings::{Algorithm, Params, SplitChoice};

/// A large table scores only as many folds as it takes to hold out this many rows.
const ENOUGH_HELD_OUT: usize = 4_000;
/// The most synthetic rows for one training row, in all, and counted in cells.
const GUIDE_ROWS: usize = 24;
const GUIDE_TOTAL: usize = 30_000;
const GUIDE_CELLS: usize = 3_000_000;

pub(super) struct Plan {
    /// The first is preferred.
    pub candidates: Vec<Params>,
    /// In rows of mean weight.
    pub shrinkages: &'static [f64],
    /// The folds that are scored; 0 with a validation set.
    pub folds: usize,
}

impl Plan {
    pub fn new(Data { sample, validation, schema }: Data, given: &Params) -> Result<Self> {
        let (rows, classify) = (sample.rows.len(), sample.is_classification());
        let is_large = rows >= LARGE;
        // Growth is several times slower on more than two classes, so a large table then affords less.
        let is_costly = is_large && sample.labels.len() > 2;
        let folds = match () {
            _ if validation.is_some() => 0,
            _ if is_costly => 1,
            _ if is_large => ENOUGH_HELD_OUT.div_ceil(rows / FOLDS).min(FOLDS),
            _ => FOLDS.min(rows),
        };
        let affordable = GUIDE_TOTAL.min(GUIDE_CELLS / schema.read_columns().count().max(1)) / rows;
        let guide_rows = match given.guide_rows {
            0 if is_large || affordable < 2 || sample.output_count() > 1 => 0,
            0 => affordable.min(GUIDE_ROWS),
            asked => asked,
        };
        let own = if classify { Criterion::Entropy } else { Criterion::SquaredError };
        let criterion = given.criterion.unwrap_or(own);
        let (cart, c45) = (Algorithm::Cart, Algorithm::C45);
        // Algorithm, criterion and least leaf size. The first is preferred, and is the one that is guided.
        let shapes: &[_] = match (classify, is_large) {
            (true, false) => {
                &[(cart, criterion, 1), (cart, Criterion::Gini, 1), (c45, own, 1), (cart, criterion, 3)]
            }
            (true, true) if is_costly => &[(cart, criterion, 1), (c45, own, 1)],
            (true, true) => &[(cart, criterion, 1), (cart, Criterion::Gini, 1), (c45, own, 1)],
            (false, false) => &[3, 1, 8, 20].map(|leaf| (cart, criterion, leaf)),
            (false, true) => &[8, 3, 20].map(|leaf| (cart, criterion, leaf)),
        };
        let guided = (guide_rows > 0).then_some((shapes[0], guide_rows));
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
            let is_two_way = !given.monotonic_cst.is_empty()
                || given.splitter != SplitChoice::Best
                || sample.output_count() > 1;
            if given.criterion.is_none_or(|asked| asked == criterion)
                && (algorithm == cart || !is_two_way)
                && !candidates.contains(&candidate)
            {
                candidates.push(candidate);
            }
        }
        let shrinkages: &[_] =
            if is_costly { &[0.0, 2.0, 8.0, 32.0] } else { &[0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0] };
        Ok(Self { candidates, shrinkages, folds })
    }
}
