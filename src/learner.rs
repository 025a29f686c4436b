//! The steps from an encoded table to a pruned tree, for settings other than `"auto"`.

use crate::data::Sample;
use crate::grow::{self, Table};
use crate::guide::{self, Guide};
use crate::prune::{self, WeakestLinks};
use crate::workers::Workers;
use crate::{Algorithm, Params, Result, Schema, Tree, memory};

/// What every tree of one fit shares.
pub(crate) struct Learner<'a> {
    pub sample: &'a Sample<'a>,
    pub validation: Option<&'a Sample<'a>>,
    pub schema: &'a Schema,
    pub workers: &'a Workers,
}

/// A tree that is ready for cost-complexity pruning.
pub(crate) struct Grown {
    pub tree: Tree,
    /// A guided tree's alphas, which were measured on its synthetic rows too.
    guided_alphas: Option<Vec<f64>>,
}

impl Grown {
    /// By node, the least `ccp_alpha` that makes it a leaf.
    pub fn alphas(&self) -> Result<Vec<f64>> {
        match &self.guided_alphas {
            Some(alphas) => memory::copied(alphas),
            None => WeakestLinks::new(&self.tree)?.alphas(),
        }
    }
}

impl Learner<'_> {
    /// The progress that [`grow`](Self::grow) makes on this many rows.
    pub fn planned_rows(rows: usize, params: &Params) -> usize {
        if params.guide_rows > 0 { guide::planned_rows(rows, params.guide_rows) } else { rows }
    }

    /// Grows a tree on `table`, which holds these rows of `x`.
    pub fn grow(&self, table: Table, rows: &[u32], params: &Params) -> Result<Grown> {
        let Self { sample, schema, workers, .. } = *self;
        if params.guide_rows > 0 {
            let (tree, alphas) = Guide { sample, schema, params, workers }.grow(&table, rows)?;
            return Ok(Grown { tree, guided_alphas: Some(alphas) });
        }
        let mut tree = grow::grow(table, params, workers)?;
        if let (Algorithm::C45, Some(confidence), None) =
            (params.algorithm, params.confidence, self.validation)
        {
            tree = prune::pessimistic(&tree, sample, rows, confidence, params.subtree_raising, workers)?;
        }
        Ok(Grown { tree, guided_alphas: None })
    }

    /// Applies `ccp_alpha`, the validation set if `by_reduced_error`, and `fold_leaves`, in that order.
    pub fn prune(&self, grown: Grown, params: &Params, by_reduced_error: bool) -> Result<Tree> {
        let mut tree = if params.ccp_alpha > 0.0 {
            let alphas = grown.alphas()?;
            grown.tree.pruned(|node| alphas[node] <= params.ccp_alpha)?
        } else {
            grown.tree
        };
        if let Some(validation) = self.validation.filter(|_| by_reduced_error) {
            tree = prune::reduced_error(&tree, validation, params.shrinkage, self.workers)?;
        }
        if params.fold_leaves {
            tree = prune::fold_leaves(&tree, self.sample.labels.len(), params.shrinkage)?;
        }
        Ok(tree)
    }
}
