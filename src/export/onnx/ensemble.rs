//! The tree as the arrays of `ai.onnx.ml.TreeEnsemble`, whose answer is the index of the node where a row ends.
//!
//! That operator has only two-way tests, so a multiway split becomes a binary search.

use super::proto::{Attribute, Graph, ML, Tensor};
use crate::memory::{self, TryVec};
use crate::{Result, Split, Test, Tree};

const BRANCH_LEQ: u8 = 0;
const BRANCH_MEMBER: u8 = 6;

/// Where a row goes next.
#[derive(Clone, Copy)]
enum Next {
    /// To the test with this index.
    Test(usize),
    /// It ends at this node of the tree.
    End(usize),
}

/// The values up to `upper` that no earlier stretch has.
struct Stretch {
    upper: f64,
    next: Next,
    takes_missing: bool,
}

/// One side of each test.
#[derive(Default)]
struct Side {
    indices: Vec<i64>,
    are_leaves: Vec<i64>,
}

#[derive(Default)]
pub(super) struct Ensemble {
    features: Vec<i64>,
    modes: Vec<u8>,
    thresholds: Vec<f64>,
    missing_is_true: Vec<i64>,
    /// True, then false.
    sides: [Side; 2],
    /// The set of each test of membership, with NaN after it.
    members: Vec<f64>,
    leaves: Vec<f64>,
}

impl Ensemble {
    /// `features` gives each column's place in the operator's input.
    pub fn new(tree: &Tree, features: &[usize]) -> Result<Self> {
        let mut ensemble = Self::default();
        let mut entries = memory::collect((0..tree.node_count()).map(Next::End))?;
        // From the leaves up, so that each test comes after those that it leads to.
        for node in (0..tree.node_count()).rev() {
            let Some(split) = tree.split(node) else { continue };
            let (children, feature) = (&entries[tree.children(node)], features[split.column]);
            entries[node] = match split.test {
                Test::Subsets { left, right, unseen } => {
                    let listed = 1 - unseen;
                    ensemble.members.try_extend([left, right][listed].iter().copied().chain([f64::NAN]))?;
                    let sides = [children[listed], children[unseen]];
                    ensemble.add(feature, BRANCH_MEMBER, 0.0, split.missing == listed, sides)?
                }
                _ => ensemble.add_search(feature, &stretches(node, split, children)?)?,
            };
        }
        if tree.is_leaf(0) {
            ensemble.add(0, BRANCH_LEQ, 0.0, false, [Next::End(0); 2])?;
        }
        Ok(ensemble)
    }

    fn add_search(&mut self, feature: usize, stretches: &[Stretch]) -> Result<Next> {
        let (low, high) = stretches.split_at(stretches.len() / 2);
        let Some(last) = low.last() else { return Ok(high[0].next) };
        let sides = [self.add_search(feature, low)?, self.add_search(feature, high)?];
        self.add(feature, BRANCH_LEQ, last.upper, low.iter().any(|stretch| stretch.takes_missing), sides)
    }

    fn add(
        &mut self,
        feature: usize,
        mode: u8,
        threshold: f64,
        missing: bool,
        sides: [Next; 2],
    ) -> Result<Next> {
        self.features.try_push(feature as i64)?;
        self.modes.try_push(mode)?;
        self.thresholds.try_push(threshold)?;
        self.missing_is_true.try_push(missing.into())?;
        for (side, next) in self.sides.iter_mut().zip(sides) {
            let (index, is_leaf) = match next {
                Next::Test(index) => (index, false),
                // There are more leaves than tests so far, so the two sides never have the same index, which some
                // versions of onnxruntime take for a tree of one leaf.
                Next::End(node) => (self.leaves.len(), self.leaves.try_push(node as f64).map(|()| true)?),
            };
            side.indices.try_push(index as i64)?;
            side.are_leaves.try_push(is_leaf.into())?;
        }
        Ok(Next::Test(self.modes.len() - 1))
    }

    pub fn add_to(&self, graph: &mut Graph, input: &str, output: &str) -> Result<()> {
        let (root, targets) = ([self.modes.len() as i64 - 1], memory::zeroed(self.leaves.len())?);
        let doubles = |cells| Attribute::Tensor(Tensor::Doubles(cells));
        let attributes = [
            ("n_targets", Attribute::Integer(1)),
            ("tree_roots", Attribute::Integers(&root)),
            ("nodes_featureids", Attribute::Integers(&self.features)),
            ("nodes_modes", Attribute::Tensor(Tensor::Bytes(&self.modes))),
            ("nodes_splits", doubles(&self.thresholds)),
            ("nodes_missing_value_tracks_true", Attribute::Integers(&self.missing_is_true)),
            ("nodes_truenodeids", Attribute::Integers(&self.sides[0].indices)),
            ("nodes_trueleafs", Attribute::Integers(&self.sides[0].are_leaves)),
            ("nodes_falsenodeids", Attribute::Integers(&self.sides[1].indices)),
            ("nodes_falseleafs", Attribute::Integers(&self.sides[1].are_leaves)),
            ("leaf_targetids", Attribute::Integers(&targets)),
            ("leaf_weights", doubles(&self.leaves)),
            ("membership_values", doubles(&self.members)),
        ];
        let given = attributes.len() - usize::from(self.members.is_empty());
        graph.node((ML, "TreeEnsemble"), &[input], output, &attributes[..given])
    }
}

/// The number line, cut where `split` cuts it. A subset has no such form, as a child would be needed twice.
fn stretches(node: usize, split: Split, children: &[Next]) -> Result<Vec<Stretch>> {
    let stop = |upper| Stretch { upper, next: Next::End(node), takes_missing: false };
    let (mut stretches, mut reached) = (Vec::new(), f64::NEG_INFINITY);
    for (branch, &next) in children.iter().enumerate() {
        let [lower, upper] = match split.test {
            Test::Intervals(intervals) => intervals[branch],
            Test::Categories(codes) => [codes[branch].next_down(), codes[branch]],
            Test::Threshold(threshold) if branch == 0 => [reached, threshold],
            _ => [reached, f64::INFINITY],
        };
        stretches.try_extend((lower > reached).then(|| stop(lower)))?;
        stretches.try_push(Stretch { upper, next, takes_missing: branch == split.missing })?;
        reached = upper;
    }
    stretches.try_extend((reached < f64::INFINITY).then(|| stop(f64::INFINITY)))?;
    Ok(stretches)
}
