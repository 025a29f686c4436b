//! A tree that passes edit: they cut it, raise its branches, move its rows, and count them again.

use std::sync::Arc;

use crate::data::{Cells, Sample};
use crate::error::Result;
use crate::loss::definition::Loss;
use crate::loss::tally::Tally;
use crate::memory::{self, TryVec};
use crate::route::Hops;
use crate::tree::{Summary, Tree};
use crate::workers::Workers;

/// Nodes keep their indices through every edit, until [`tidy`](Self::tidy) drops those that are no longer reached.
pub(crate) struct Draft {
    tree: Tree,
    /// By node, the least `ccp_alpha` that makes it a leaf, if the grower measured that on other rows than it counts.
    pub alphas: Option<Vec<f64>>,
    /// The splits in the form that rows walk fastest; made when they first have to.
    hops: Option<Hops>,
    rows: RowsByNode,
}

impl Draft {
    pub fn new(tree: Tree) -> Self {
        Self { tree, alphas: None, hops: None, rows: RowsByNode::default() }
    }

    /// A draft that another thread can edit, and give subtrees back from.
    pub fn try_clone(&self) -> Result<Self> {
        let rows = RowsByNode { placed: self.rows.placed.clone(), moved: Vec::new() };
        Ok(Self { rows, ..Self::new(self.tree.try_clone()?) })
    }

    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// It must be tidy, as every pass leaves it.
    pub fn into_tree(self) -> Tree {
        self.tree
    }

    /// Makes `node` a leaf.
    pub fn cut(&mut self, node: usize) {
        self.tree.cut(node);
        self.note_split(node);
    }

    /// Cuts each node that `becomes_leaf`, and tidies.
    pub fn cut_where(&mut self, becomes_leaf: impl Fn(usize) -> bool) -> Result<()> {
        (0..self.tree.node_count()).filter(|&node| becomes_leaf(node)).for_each(|node| self.cut(node));
        self.tidy()
    }

    /// Gives `node` the split and the children of `branch`, which lies below it.
    pub fn raise(&mut self, node: usize, branch: usize) {
        self.tree.set_link(node, self.tree.link(branch));
        self.note_split(node);
    }

    /// Takes over `node` as it is in a [clone](Self::try_clone), with its rows.
    pub fn adopt(&mut self, node: usize, clone: &mut Self) -> Result<()> {
        self.tree.set_link(node, clone.tree.link(node));
        self.note_split(node);
        if let Some(rows) = clone.rows.moved.get_mut(node).and_then(Option::take) {
            *self.rows.slot(node, self.tree.node_count())? = Some(rows);
        }
        self.set_summary(node, clone.tree.summary(node))
    }

    pub fn set_summary(&mut self, node: usize, summary: Summary) -> Result<()> {
        self.tree.set_summary(node, summary)
    }

    /// Sums up `node` from the rows that end there and from its children.
    pub fn recount(&mut self, node: usize, tally: &mut Tally) -> Result<()> {
        tally.start(self.rows.at(node));
        self.tree.children(node).for_each(|child| tally.add(self.tree.summary(child)));
        self.tree.set_summary(node, tally.summary())
    }

    /// The same nodes, summed up from other rows. A node may then have none.
    pub fn counted_on(&self, sample: &Sample, rows: &[u32], loss: Loss, workers: &Workers) -> Result<Tree> {
        let (mut copy, mut tally) = (self.try_clone()?, sample.tally(loss)?);
        copy.place_rows(sample.x, rows, workers)?;
        (0..self.tree.node_count()).rev().try_for_each(|node| copy.recount(node, &mut tally))?;
        Ok(copy.tree)
    }

    /// Drops the nodes that are no longer reached and puts the others in the standard order. It forgets the rows.
    pub fn tidy(&mut self) -> Result<()> {
        let mut alphas = self.alphas.as_ref().map(|alphas| memory::zeroed(alphas.len())).transpose()?;
        let tree = Tree::rebuilt(&[&self.tree], |_, node, copy| {
            if let (Some(new), Some(old)) = (&mut alphas, &self.alphas) {
                new[copy] = old[node];
            }
            (0, node)
        })?;
        alphas.iter_mut().for_each(|alphas| alphas.truncate(tree.node_count()));
        *self = Self { alphas, ..Self::new(tree) };
        Ok(())
    }

    /// Gives each of `rows` to the node where it ends, in place of any rows that the draft had.
    pub fn place_rows(&mut self, x: Cells, rows: &[u32], workers: &Workers) -> Result<()> {
        let mut ends = memory::zeroed(rows.len())?;
        self.descend(x, rows, &mut ends, workers)?;
        self.rows = RowsByNode::new(rows, &ends, self.tree.node_count())?;
        Ok(())
    }

    /// Moves each of `rows` from its place in `nodes` as far down as it goes.
    pub fn descend(&mut self, x: Cells, rows: &[u32], nodes: &mut [u32], workers: &Workers) -> Result<()> {
        let hops = match &mut self.hops {
            Some(hops) => hops,
            none => none.insert(Hops::new(&self.tree, x.columns())?),
        };
        hops.descend(&self.tree, x, rows, nodes, workers)
    }

    /// The rows that end at `node`.
    #[inline]
    pub fn rows(&self, node: usize) -> &[u32] {
        self.rows.at(node)
    }

    /// Makes these `rows` end at `node` too.
    pub fn add_rows(&mut self, node: usize, rows: &[u32]) -> Result<()> {
        let earlier = match self.rows.slot(node, self.tree.node_count())?.take() {
            Some(moved) => moved,
            None => memory::copied(self.rows.at(node))?,
        };
        self.rows.moved[node].insert(earlier).try_extend(rows.iter().copied())
    }

    fn note_split(&mut self, node: usize) {
        if let Some(hops) = &mut self.hops {
            hops.update(&self.tree, node);
        }
    }
}

#[derive(Default)]
struct RowsByNode {
    /// The rows in the order of their nodes, and where each node's start.
    placed: Option<Arc<(Vec<u32>, Vec<u32>)>>,
    /// By node, all its rows if they have changed since.
    moved: Vec<Option<Vec<u32>>>,
}

impl RowsByNode {
    fn new(rows: &[u32], ends: &[u32], nodes: usize) -> Result<Self> {
        let mut starts = memory::zeroed::<u32>(nodes + 2)?;
        ends.iter().for_each(|&node| starts[node as usize + 2] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sorted = memory::zeroed(rows.len())?;
        for (&row, &node) in rows.iter().zip(ends) {
            let place = &mut starts[node as usize + 1];
            sorted[*place as usize] = row;
            *place += 1;
        }
        Ok(Self { placed: Some(Arc::new((sorted, starts))), moved: Vec::new() })
    }

    #[inline]
    fn at(&self, node: usize) -> &[u32] {
        match (self.moved.get(node), self.placed.as_deref()) {
            (Some(Some(rows)), _) => rows,
            (_, Some((rows, starts))) => &rows[starts[node] as usize..starts[node + 1] as usize],
            _ => &[],
        }
    }

    fn slot(&mut self, node: usize, nodes: usize) -> Result<&mut Option<Vec<u32>>> {
        Ok(&mut self.moved.scratch(nodes)?[node])
    }
}
