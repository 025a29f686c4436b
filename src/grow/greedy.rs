//! Greedy growth: each node takes its best split. ID3, C4.5, CART and regression differ only in their rules.

use super::step::{OpenLeaf, Stepper};
use super::{best_first, depth_first};
use crate::error::Result;
use crate::split::rules::Rules;
use crate::table::root::Table;
use crate::tree::Tree;
use crate::workers::Workers;

/// Grows an unpruned tree. It does not depend on the order in which nodes are split, or on which thread.
pub(crate) fn grow(table: Table, rules: &Rules, workers: &Workers) -> Result<Tree> {
    let parts = table.with_root(rules.loss, workers, |columns, rows, summary| {
        let (stepper, mut tree) = (Stepper::new(columns, rules, &rows, workers), Tree::default());
        let root = OpenLeaf { index: tree.push(summary)?, path: stepper.splitter.root_path(), rows };
        match rules.limits.max_leaf_nodes {
            _ if !stepper.splitter.may_split(&root.rows.statistics, 0) => depth_first::Parts::whole(tree),
            Some(limit) => depth_first::Parts::whole(best_first::grow(&stepper, root, tree, limit)?),
            None => depth_first::grow(&stepper, root, tree),
        }
    })?;
    parts.join()
}
