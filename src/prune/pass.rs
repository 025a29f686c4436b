//! The passes that a recipe can list.

use super::held_out::HeldOut;
use super::{cost_complexity, fold, pessimistic, reduced_error};
use crate::data::Sample;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::split::rules::Rules;
use crate::workers::Workers;

#[derive(Clone, Copy)]
pub(crate) enum Pass<'a> {
    Pessimistic { confidence: f64, subtree_raising: bool },
    CostComplexity { alpha: f64 },
    ReducedError { validation: &'a Sample<'a> },
    FoldLeaves,
}

/// How the draft was grown, and how its nodes will predict.
pub(crate) struct Training<'a> {
    pub sample: &'a Sample<'a>,
    /// The rows of the sample that it was grown on.
    pub rows: &'a [u32],
    pub rules: &'a Rules,
    pub shrinkage: f64,
    pub workers: &'a Workers,
}

impl Pass<'_> {
    /// Edits a tidy draft, and leaves it tidy.
    pub fn apply(self, draft: &mut Draft, training: &Training) -> Result<()> {
        let Training { sample, rules, shrinkage, workers, .. } = *training;
        workers.check()?;
        let estimates =
            |draft: &Draft| Estimates::new(draft.tree(), sample.task(), shrinkage, &rules.requirements);
        match self {
            Self::Pessimistic { confidence, subtree_raising } => {
                pessimistic::prune(draft, training, confidence, subtree_raising)
            }
            Self::CostComplexity { alpha } => {
                let alphas = cost_complexity::alphas(draft, &rules.requirements)?;
                draft.cut_where(|node| alphas[node] <= alpha)
            }
            Self::ReducedError { validation } => {
                let held_out = HeldOut::new(draft, validation, &validation.rows, rules, workers)?;
                reduced_error::prune(draft, &estimates(draft)?, &held_out)
            }
            Self::FoldLeaves => fold::fold_leaves(draft, &estimates(draft)?),
        }
    }
}
