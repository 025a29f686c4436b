//! Depth-first order without recursion.

use crate::memory::{self, TryVec};
use crate::{Result, Split, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub node: usize,
    /// Counted from where the walk began.
    pub depth: usize,
    /// The way in; `None` where the walk began.
    pub edge: Option<Edge<'a>>,
    /// `None` at a leaf, and at the depth limit.
    pub split: Option<Split<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub parent: usize,
    pub split: Split<'a>,
    pub branch: usize,
}

pub(crate) enum Step<'a> {
    /// Before the node's children.
    Enter(Visit<'a>),
    /// After them.
    Leave(Visit<'a>),
}

pub(crate) fn walk<'a>(
    tree: &'a Tree,
    root: usize,
    max_depth: Option<usize>,
    on_step: impl FnMut(Step<'a>) -> Result<()>,
) -> Result<()> {
    walk_among(tree, root, max_depth, |_| true, on_step)
}

/// Leaves out each child that `is_wanted` refuses, with its subtree.
pub(super) fn walk_among<'a>(
    tree: &'a Tree,
    root: usize,
    max_depth: Option<usize>,
    is_wanted: impl Fn(usize) -> bool,
    mut on_step: impl FnMut(Step<'a>) -> Result<()>,
) -> Result<()> {
    let visit = |node, depth, edge| Visit {
        node,
        depth,
        edge,
        split: tree.split(node).filter(|_| Some(depth) != max_depth),
    };
    // The nodes from the root down, each with its next branch.
    let mut path = memory::filled(1, (visit(root, 0, None), 0))?;
    on_step(Step::Enter(path[0].0))?;
    while let Some((parent, branch)) = path.pop() {
        let Some(split) = parent.split.filter(|split| branch < split.branches()) else {
            on_step(Step::Leave(parent))?;
            continue;
        };
        let edge = Edge { parent: parent.node, split, branch };
        let child = visit(tree.children(parent.node).start + branch, parent.depth + 1, Some(edge));
        path.try_push((parent, branch + 1))?;
        if is_wanted(child.node) {
            on_step(Step::Enter(child))?;
            path.try_push((child, 0))?;
        }
    }
    Ok(())
}
