//! The passes that a recipe can list.

use super::{cost_complexity, fold, pessimistic, reduced_error};
use crate::data::Sample;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::definition::Loss;
use crate::loss::estimates::Estimates;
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
    pub loss: Loss,
    pub shrinkage: f64,
    pub workers: &'a Workers,
}

impl Pass<'_> {
    /// Edits a tidy draft, and leaves it tidy.
    pub fn apply(self, draft: &mut Draft, training: &Training) -> Result<()> {
        let Training { sample, loss, shrinkage, workers, .. } = *training;
        workers.check()?;
        let estimates = |draft: &Draft| Estimates::new(draft.tree(), sample.task(), shrinkage);
        match self {
            Self::Pessimistic { confidence, subtree_raising } => {
                pessimistic::prune(draft, training, confidence, subtree_raising)
            }
            Self::CostComplexity { alpha } => {
                let alphas = cost_complexity::alphas(draft)?;
                draft.cut_where(|node| alphas[node] <= alpha)
            }
            Self::ReducedError { validation } => {
                let held_out = draft.counted_on(validation, &validation.rows, loss, workers)?;
                reduced_error::prune(draft, &estimates(draft)?, &held_out, loss)
            }
            Self::FoldLeaves => fold::fold_leaves(draft, &estimates(draft)?),
        }
    }
}
