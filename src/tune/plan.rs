//! Which trees `"auto"` grows. It depends on the size of the table and the caller's settings alone.

use super::effort::Effort;
use super::folds::FOLDS;
use crate::error::Result;
use crate::loss::Criterion;
use crate::memory;
use crate::recipe::Data;
use crate::settings::{Algorithm, Params, SplitChoice};

/// Only as many folds are scored as it takes to hold out this many rows.
const ENOUGH_HELD_OUT: usize = 4_000;
/// Limits that leave a tree at most this many levels make it small. Its candidates then look ahead in the folds too.
const SMALL_LEVELS: f64 = 6.0;

/// Shares of the time: for the guided candidate, for a plain one beside it, and for the final tree.
const GUIDED_SHARE: f64 = 0.45;
const PLAIN_SHARE: f64 = 0.15;
const LAST_SHARE: f64 = 0.6;

/// Synthetic rows help where leaves have few rows of their own. These are the most that are of use: for each leaf of a
/// small tree, for any other classifier, and for any other regressor.
const GUIDE_TOTAL_PER_LEAF: f64 = 1_600.0;
const GUIDE_TOTAL_FOR_CLASSES: usize = 80_000;
const GUIDE_TOTAL_FOR_NUMBERS: usize = 160_000;
const GUIDE_CELLS: usize = 4_000_000;
/// For each training row: the fewest that are worth a forest, the most in a fold, and the most in the final tree.
const LEAST_GUIDE_ROWS: usize = 2;
const TRIAL_GUIDE_ROWS: usize = 12;
const LAST_GUIDE_ROWS: usize = 64;

/// The most lookahead, on guided rows and on plain ones: in a fold, in a small final tree, and in any other.
const TRIAL_LOOKAHEAD: [usize; 2] = [4, 8];
const SMALL_LOOKAHEAD: [usize; 2] = [16, 32];
const LAST_LOOKAHEAD: [usize; 2] = [8, 16];
/// With more columns, ranking them at every node costs more than it brings, and the tree is only refined.
const RANKED_COLUMNS: usize = 5_000;
/// With lookahead, a regressor does as well on this share of the greedy tree's leaves.
const SAVED_SIZE: f64 = 0.83;
/// A whole guided tree loses the leaves that no training row reaches, so it needs this many for each that stays.
const GUIDED_SIZE: f64 = 1.5;

pub(super) struct Plan<'a> {
    /// The first is preferred.
    pub candidates: Vec<Params>,
    /// The folds that are scored; 0 with a validation set.
    pub folds: usize,
    pub is_small: bool,
    pub may_look_ahead: bool,
    given: &'a Params,
    classify: bool,
    columns: usize,
    /// Those of a balanced tree at the caller's limits.
    levels: f64,
    most_guide_rows: usize,
    /// For a tree on all the rows, and for one in each fold.
    whole: Effort,
    trials: Effort,
}

/// The settings of the final tree.
pub(super) struct Last {
    pub params: Params,
    /// Whether there is time to score them on the held-out rows, too.
    pub affords_trials: bool,
}

impl<'a> Plan<'a> {
    pub fn new(Data { sample, validation, schema }: Data, given: &'a Params) -> Result<Self> {
        let (rows, classify, columns) =
            (sample.rows.len(), sample.is_classification(), schema.read_columns().count());
        let enough_folds = (ENOUGH_HELD_OUT * FOLDS).div_ceil(rows).min(FOLDS).min(rows);
        let folds = if validation.is_some() { 0 } else { enough_folds };
        let whole = Effort::new(rows, columns, sample.labels.len());
        let by_leaves = given.max_leaf_nodes.map_or(f64::MAX, |leaves| libm::log2(leaves as f64));
        let levels = given.max_depth.map_or(by_leaves, |depth| by_leaves.min(depth as f64));
        let may_look_ahead = sample.output_count() == 1 && given.splitter == SplitChoice::Best;
        let is_small = levels <= SMALL_LEVELS && may_look_ahead;
        let guide_total = match () {
            _ if sample.output_count() > 1 => 0,
            _ if is_small => (GUIDE_TOTAL_PER_LEAF * libm::exp2(levels)) as usize,
            _ if classify => GUIDE_TOTAL_FOR_CLASSES,
            _ => GUIDE_TOTAL_FOR_NUMBERS,
        };
        let mut plan = Self {
            candidates: Vec::new(),
            folds,
            is_small,
            may_look_ahead,
            given,
            classify,
            columns,
            levels,
            most_guide_rows: guide_total.min(GUIDE_CELLS / columns.max(1)) / rows,
            whole,
            trials: whole.times((folds as f64 * (1.0 - 1.0 / FOLDS as f64)).max(1.0)),
        };
        plan.candidates =
            plan.candidates(schema.read_columns().any(|column| !schema.columns[column].kind.is_ordered()))?;
        Ok(plan)
    }

    fn candidates(&self, has_categories: bool) -> Result<Vec<Params>> {
        let Self { given, classify, is_small, levels, trials, .. } = *self;
        let own = if classify { Criterion::Entropy } else { Criterion::SquaredError };
        let criterion = given.criterion.unwrap_or(own);
        let (cart, c45) = (Algorithm::Cart, Algorithm::C45);
        // Algorithm, criterion and least leaf size. The first is the one that is guided.
        let shapes: &[_] = match (classify, is_small) {
            (true, true) => &[(cart, criterion, 1), (c45, own, 1)],
            (true, false) => &[(cart, criterion, 1), (cart, Criterion::Gini, 1), (c45, own, 1)],
            (false, true) => &[(cart, criterion, 3)],
            (false, false) => &[3, 1, 8, 20].map(|leaf| (cart, criterion, leaf)),
        };
        // Among small trees, C4.5 has only its multiway splits to offer, which save depth but not leaves.
        let tries_c45 = given.monotonic_cst.is_empty()
            && self.may_look_ahead
            && (!is_small || has_categories && given.max_depth.is_some());
        let guided = self.trial_guide_rows().map(|guide_rows| (shapes[0], guide_rows));
        let plain = shapes.iter().map(|&shape| (shape, 0)).filter(|_| given.guide_rows == 0);
        let mut candidates = memory::with_capacity(shapes.len() + 1)?;
        for ((algorithm, criterion, leaf), guide_rows) in guided.into_iter().chain(plain) {
            let share = match guided {
                Some(_) if guide_rows > 0 => GUIDED_SHARE,
                Some(_) => PLAIN_SHARE,
                None => 2.0 * PLAIN_SHARE,
            };
            let is_affordable = |lookahead| trials.share(guide_rows, lookahead, levels) <= share;
            let candidate = Params {
                algorithm,
                criterion: Some(criterion),
                min_samples_leaf: given.min_samples_leaf.max(leaf),
                guide_rows,
                lookahead: if is_small {
                    self.lookahead(TRIAL_LOOKAHEAD, guide_rows, is_affordable)
                } else {
                    0
                },
                confidence: None,
                fold_leaves: classify,
                ..given.clone()
            };
            if given.criterion.is_none_or(|asked| asked == criterion)
                && (algorithm == cart || tries_c45)
                && !candidates.contains(&candidate)
            {
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }

    fn trial_guide_rows(&self) -> Option<usize> {
        if self.given.guide_rows > 0 {
            return Some(self.given.guide_rows);
        }
        let most = if self.most_guide_rows < 2 * LEAST_GUIDE_ROWS { 0 } else { self.most_guide_rows };
        // A single fold keeps the threads less busy, and takes about as long as two.
        let trials = if self.folds == 1 { self.trials.times(1.6) } else { self.trials };
        let is_affordable =
            |&rows: &usize| trials.share(rows, self.is_small.into(), self.levels) <= GUIDED_SHARE;
        (LEAST_GUIDE_ROWS..=most.min(TRIAL_GUIDE_ROWS)).rev().find(is_affordable)
    }

    /// The caller's, or else as much of the `most` as is affordable, and at least 1.
    fn lookahead(&self, most: [usize; 2], guide_rows: usize, is_affordable: impl Fn(usize) -> bool) -> usize {
        let most = if self.columns > RANKED_COLUMNS { 1 } else { most[usize::from(guide_rows == 0)] };
        match self.given.lookahead {
            0 => (1..=most).rev().find(|&lookahead| is_affordable(lookahead)).unwrap_or(1),
            asked => asked,
        }
    }

    /// The `winner`, with as much guidance and lookahead as one tree can afford. It scored best with so many `leaves`;
    /// if it `is_whole`, the caller's limits or the rows kept it from having more.
    pub fn last(&self, winner: &Params, leaves: f64, is_whole: bool) -> Last {
        let Self { given, classify, is_small, whole, trials, .. } = *self;
        let factor = match () {
            _ if is_whole && winner.guide_rows > 0 => GUIDED_SIZE,
            _ if is_whole || is_small || classify => 1.0,
            _ => SAVED_SIZE,
        };
        let budget =
            ((leaves * factor).round() as usize).clamp(2, given.max_leaf_nodes.unwrap_or(usize::MAX));
        let keeps_limit = is_whole && (is_small || winner.guide_rows == 0 && given.ccp_alpha == 0.0);
        let levels = self.levels.min(libm::log2(budget as f64));
        let is_affordable = |guide_rows, lookahead| whole.share(guide_rows, lookahead, levels) <= LAST_SHARE;
        let mut guide_rows = winner.guide_rows;
        if guide_rows > 0 && given.guide_rows == 0 {
            // A large classifier gains more from synthetic rows than from candidates.
            let lookahead = if classify && !is_small { 1 } else { TRIAL_LOOKAHEAD[0] };
            let choices = LEAST_GUIDE_ROWS..=self.most_guide_rows.min(LAST_GUIDE_ROWS);
            guide_rows = choices.rev().find(|&rows| is_affordable(rows, lookahead)).unwrap_or(guide_rows);
        }
        let most = if is_small { SMALL_LOOKAHEAD } else { LAST_LOOKAHEAD };
        let lookahead = self.lookahead(most, guide_rows, |lookahead| is_affordable(guide_rows, lookahead));
        let max_leaf_nodes = if keeps_limit { given.max_leaf_nodes } else { Some(budget) };
        let both = trials.share(0, lookahead, levels) + whole.share(0, lookahead, levels);
        Last {
            params: Params { max_leaf_nodes, guide_rows, lookahead, ..winner.clone() },
            affords_trials: self.folds == 0 || guide_rows == 0 && both <= LAST_SHARE,
        }
    }
}
