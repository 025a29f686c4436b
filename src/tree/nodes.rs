//! The nodes of a tree, in flat arrays, so that nothing recurses on depth.

use std::ops::Range;

use super::{ClassTotal, OutputSummary, Split, Summary, Test};
use crate::error::{Result, ensure};
use crate::limits::MAX_NODES;
use crate::memory::{self, TryVec};

/// A node's [`Test`]; ranges point into [`Tree::operands`].
#[derive(Clone, Copy, Debug, PartialEq)]
enum StoredTest {
    Leaf,
    Threshold(f64),
    Present,
    Intervals { start: u32, len: u32 },
    Categories { start: u32, len: u32 },
    Subsets { start: u32, left: u32, right: u32, unseen: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    test: StoredTest,
    weight: f64,
    impurity: f64,
    mean: f64,
    rows: u32,
    column: u32,
    first_child: u32,
    missing: u32,
    classes_start: u32,
    classes_len: u32,
}

/// A node's split and its children, or that it has none.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    test: StoredTest,
    column: u32,
    first_child: u32,
    missing: u32,
}

/// Nodes by index. The root is 0, a node's children are adjacent, and every child comes after its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    nodes: Vec<Node>,
    class_totals: Vec<ClassTotal>,
    operands: Vec<f64>,
    /// `outputs_len` for each node, which is 0 unless there are several outputs.
    outputs: Vec<OutputSummary>,
    outputs_len: usize,
}

impl Tree {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        (0..self.node_count()).filter(|&node| self.is_leaf(node)).count()
    }

    /// Whether `node` has no split. Like the other calls that take a node, it panics if there is no such node.
    #[inline]
    pub fn is_leaf(&self, node: usize) -> bool {
        matches!(self.nodes[node].test, StoredTest::Leaf)
    }

    /// The training rows that reached `node`.
    #[inline]
    pub fn summary(&self, node: usize) -> Summary<'_> {
        let Node { rows, weight, impurity, mean, classes_start, classes_len, .. } = self.nodes[node];
        let classes = &self.class_totals[classes_start as usize..][..classes_len as usize];
        let outputs = self.outputs.get(self.outputs_of(node)).unwrap_or_default();
        Summary { rows: rows as usize, weight, impurity, mean, classes, outputs }
    }

    #[inline]
    fn outputs_of(&self, node: usize) -> Range<usize> {
        node * self.outputs_len..(node + 1) * self.outputs_len
    }

    /// The split at `node`, or `None` at a leaf.
    #[inline(always)]
    pub fn split(&self, node: usize) -> Option<Split<'_>> {
        let node = &self.nodes[node];
        let operands = |start: u32, len: u32| &self.operands[start as usize..][..len as usize];
        let test = match node.test {
            StoredTest::Leaf => return None,
            StoredTest::Threshold(threshold) => Test::Threshold(threshold),
            StoredTest::Present => Test::Present,
            StoredTest::Intervals { start, len } => Test::Intervals(operands(start, len).as_chunks().0),
            StoredTest::Categories { start, len } => Test::Categories(operands(start, len)),
            StoredTest::Subsets { start, left, right, unseen } => Test::Subsets {
                left: operands(start, left),
                right: operands(start + left, right),
                unseen: unseen.into(),
            },
        };
        Some(Split { column: node.column as usize, test, missing: node.missing as usize })
    }

    /// The children of `node`, in the order of its branches; empty at a leaf.
    #[inline]
    pub fn children(&self, node: usize) -> Range<usize> {
        let first = self.nodes[node].first_child as usize;
        first..first + self.split(node).map_or(0, |split| split.branches())
    }

    /// The child that a row goes to from `node`, or `None` if it stops there. `cell` gives its value in a column.
    #[inline]
    pub(crate) fn step(&self, node: usize, cell: impl FnOnce(usize) -> f64) -> Option<usize> {
        let split = self.split(node)?;
        Some(self.nodes[node].first_child as usize + split.branch(cell(split.column))?)
    }

    /// The nodes that a row visits, from the root on.
    pub(crate) fn path(&self, cell: impl Fn(usize) -> f64) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), move |&node| self.step(node, &cell))
    }

    /// The depth of each node.
    pub(crate) fn depths(&self) -> Result<Vec<u32>> {
        let mut depths = memory::filled(self.node_count(), 0)?;
        for node in 0..self.node_count() {
            let below = depths[node] + 1;
            depths[self.children(node)].fill(below);
        }
        Ok(depths)
    }

    /// Appends a leaf and returns its index.
    #[inline]
    pub(crate) fn push(&mut self, summary: Summary) -> Result<usize> {
        let Summary { rows, weight, impurity, mean, classes, outputs } = summary;
        let index = self.nodes.len();
        ensure!(index < MAX_NODES, Limit, "the tree has more than {MAX_NODES} nodes, the limit");
        let classes_start = append(&mut self.class_totals, classes)?;
        if !outputs.is_empty() {
            self.outputs_len = outputs.len();
            self.outputs.try_extend(outputs.iter().copied())?;
        }
        self.nodes.try_push(Node {
            test: StoredTest::Leaf,
            weight,
            impurity,
            mean,
            rows: rows as u32,
            column: 0,
            first_child: 0,
            missing: 0,
            classes_start,
            classes_len: classes.len() as u32,
        })?;
        Ok(index)
    }

    /// Gives `node` a split whose children are, or will be, the nodes from `first_child` on.
    #[inline]
    pub(crate) fn set_split(&mut self, node: usize, split: Split, first_child: usize) -> Result<()> {
        let operands = &mut self.operands;
        let test = match split.test {
            Test::Threshold(threshold) => StoredTest::Threshold(threshold),
            Test::Present => StoredTest::Present,
            Test::Intervals(intervals) => StoredTest::Intervals {
                start: append(operands, intervals.as_flattened())?,
                len: 2 * intervals.len() as u32,
            },
            Test::Categories(codes) => {
                StoredTest::Categories { start: append(operands, codes)?, len: codes.len() as u32 }
            }
            Test::Subsets { left, right, unseen } => {
                let start = append(operands, left)?;
                append(operands, right)?;
                StoredTest::Subsets {
                    start,
                    left: left.len() as u32,
                    right: right.len() as u32,
                    unseen: unseen as u8,
                }
            }
        };
        let node = &mut self.nodes[node];
        (node.test, node.first_child) = (test, first_child as u32);
        (node.column, node.missing) = (split.column as u32, split.missing as u32);
        Ok(())
    }

    /// Makes `node` a leaf. What was below it stays, out of reach.
    pub(crate) fn cut(&mut self, node: usize) {
        self.set_link(node, Link { test: StoredTest::Leaf, column: 0, first_child: 0, missing: 0 });
    }

    pub(crate) fn link(&self, node: usize) -> Link {
        let Node { test, column, first_child, missing, .. } = self.nodes[node];
        Link { test, column, first_child, missing }
    }

    /// `link` must come from this tree or a copy of it, and from `node` or a node below.
    pub(crate) fn set_link(&mut self, node: usize, Link { test, column, first_child, missing }: Link) {
        self.nodes[node] = Node { test, column, first_child, missing, ..self.nodes[node] };
    }

    pub(crate) fn set_summary(&mut self, node: usize, summary: Summary) -> Result<()> {
        let Summary { rows, weight, impurity, mean, classes, outputs } = summary;
        if self.outputs_len > 0 {
            let places = self.outputs_of(node);
            self.outputs[places].copy_from_slice(outputs);
        }
        let node = &mut self.nodes[node];
        if classes.len() <= node.classes_len as usize {
            self.class_totals[node.classes_start as usize..][..classes.len()].copy_from_slice(classes);
        } else {
            node.classes_start = append(&mut self.class_totals, classes)?;
        }
        *node =
            Node { rows: rows as u32, weight, impurity, mean, classes_len: classes.len() as u32, ..*node };
        Ok(())
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        let (nodes, class_totals) = (memory::copied(&self.nodes)?, memory::copied(&self.class_totals)?);
        let (operands, outputs) = (memory::copied(&self.operands)?, memory::copied(&self.outputs)?);
        Ok(Self { nodes, class_totals, operands, outputs, outputs_len: self.outputs_len })
    }

    /// The same splits with the summaries of one output, whose classes start at `first_class`.
    pub(crate) fn of_output(&self, output: usize, first_class: usize) -> Result<Self> {
        let mut tree = Self { operands: memory::copied(&self.operands)?, ..Self::default() };
        let mut classes = Vec::new();
        for node in 0..self.node_count() {
            let own = self.summary(node).output(output);
            classes.clear();
            classes.try_extend(
                own.classes.iter().map(|&total| ClassTotal { class: total.class - first_class, ..total }),
            )?;
            tree.push(Summary { classes: &classes, ..own })?;
            tree.set_link(node, self.link(node));
        }
        Ok(tree)
    }

    /// The subtree at `root`, as a tree of its own.
    pub(crate) fn below(&self, root: usize) -> Result<Self> {
        let mut top = Self::default();
        top.push(self.summary(root))?;
        Self::rebuilt(&[&top, self], |part, node, _| (1, if part == 0 { root } else { node }))
    }

    /// The nodes that can be reached in `parts`, as one tree in the standard order: depth first, with siblings
    /// adjacent.
    ///
    /// The root is that of the first part. `source(part, node, copy)` is told the index of a node's copy, and names the
    /// part and the node whose split and children it takes.
    pub(crate) fn rebuilt(
        parts: &[&Self],
        mut source: impl FnMut(usize, usize, usize) -> (usize, usize),
    ) -> Result<Self> {
        let mut tree = Self {
            nodes: memory::with_capacity(parts.iter().map(|part| part.nodes.len()).sum())?,
            class_totals: memory::with_capacity(parts.iter().map(|part| part.class_totals.len()).sum())?,
            outputs: memory::with_capacity(parts.iter().map(|part| part.outputs.len()).sum())?,
            ..Self::default()
        };
        let mut pending = memory::filled(1, (0, 0, tree.push(parts[0].summary(0))?))?;
        while let Some((part, node, copy)) = pending.pop() {
            let (part, node) = source(part, node, copy);
            let Some(split) = parts[part].split(node) else { continue };
            let (children, first_copy) = (parts[part].children(node), tree.node_count());
            tree.set_split(copy, split, first_copy)?;
            for child in children.clone() {
                tree.push(parts[part].summary(child))?;
            }
            pending.try_extend(
                children.enumerate().rev().map(|(branch, child)| (part, child, first_copy + branch)),
            )?;
        }
        if tree.nodes.len() < tree.nodes.capacity() / 2 {
            tree.nodes = memory::copied(&tree.nodes)?;
            tree.class_totals = memory::copied(&tree.class_totals)?;
            tree.outputs = memory::copied(&tree.outputs)?;
        }
        Ok(tree)
    }
}

/// Returns where `items` start in `store`.
#[inline]
fn append<T: Copy>(store: &mut Vec<T>, items: &[T]) -> Result<u32> {
    let start = store.len();
    ensure!(
        start + items.len() <= u32::MAX as usize,
        Limit,
        "the tree holds more than {} class totals or categories, the limit",
        u32::MAX
    );
    store.try_reserve(items.len())?;
    store.extend(items.iter().copied());
    Ok(start as u32)
}
