//! The one builder. ID3, C4.5, CART and regression differ only in criterion and in the shape of a split.
//!
//! - A **list** is one column's rows in the order of their values, as [entries](entry). A node holds its lists end to
//!   end, and as much spare room, into which it deals them for its children.
//! - A **coded** column has few values and no list. Its rows are counted by **bin** in a histogram.
//! - A node numbers its own rows from 0, by class, so that whatever an entry points to is close by.
//! - **Planes** are the sums that describe a set of rows; see [`criterion`].
//! - **Search units** are a node's weights and targets, scaled and rounded so that sums are [exact].

pub(crate) mod census;
pub(crate) mod criterion;
mod divide;
mod encode;
pub(crate) mod entry;
mod exact;
mod partition;
mod route;
mod schedule;
pub(crate) mod search;
pub(crate) mod threshold;

use census::{Census, ClassLists, ClassRun, Terms};
use encode::Features;
pub(crate) use encode::{FEW_VALUES, Outcomes, Table};
use schedule::Shelf;
use search::{Histogram, ListScratch};

use crate::workers::Workers;
use crate::{Algorithm, Criterion, Params, Result, Tree, memory};

/// The fewest cells in a node that threads work on together.
const SHARED_CELLS: usize = 1 << 15;

/// Grows an unpruned tree.
pub(crate) fn grow(table: Table, params: &Params, workers: &Workers) -> Result<Tree> {
    let Table { features, mut rows, mut lists } = table;
    let outcomes = &features.outcomes;
    let criterion = params.criterion_for(features.sample.is_classification());
    let count = rows.len();
    let mut spare_rows = memory::zeroed(count)?;
    let mut weights = memory::zeroed(count.min(outcomes.weights.len()))?;
    let mut moments = memory::zeroed(count.min(outcomes.values.len()))?;
    let mut terms = Terms { weights: &mut weights, moments: &mut moments };
    let mut classes = ClassLists::default();
    let census = Census::take(workers.level(), outcomes, criterion, &rows, &mut terms, &mut classes)?;
    let mut tree = Tree::default();
    let index = tree.push(census.summary(&classes.totals))?;
    let builder = Builder {
        features: &features,
        params,
        workers,
        criterion,
        classes: classes.runs.len(),
        total_rows: count,
        total_weight: census.weight,
        min_leaf_weight: params.min_weight_fraction_leaf * census.weight,
        draw: params.max_features.of(features.read.len()),
        list_scratch: Shelf::default(),
    };
    if !builder.may_split(&census, 0) {
        return Ok(tree);
    }
    let entries = count * features.listed.len();
    let (live, spare) = bytemuck::cast_slice_mut(&mut lists)[..2 * entries].split_at_mut(entries);
    let root = Node {
        index,
        depth: 0,
        is_charged: features.has_charged_column,
        seed: mix(params.seed, 0),
        census,
        runs: classes.runs,
        rows: Room { live: &mut rows, spare: &mut spare_rows },
        lists: Room { live, spare },
        terms,
        histogram: Histogram::default(),
    };
    let parts = builder.grow_parts(root, tree)?;
    drop(lists);
    parts.join()
}

/// What every node of one tree shares.
struct Builder<'a> {
    features: &'a Features<'a>,
    params: &'a Params,
    workers: &'a Workers,
    criterion: Criterion,
    /// The classes that the root has.
    classes: usize,
    total_rows: usize,
    total_weight: f64,
    min_leaf_weight: f64,
    /// The columns that a node draws at a time.
    draw: usize,
    list_scratch: Shelf<ListScratch>,
}

impl Builder<'_> {
    #[inline]
    fn may_split(&self, census: &Census, depth: usize) -> bool {
        let params = self.params;
        let is_light = params.algorithm == Algorithm::C45
            && census.weight < 1.999 * search::MIN_BRANCH_WEIGHT * self.features.sample.row_weight;
        !census.is_pure
            && !is_light
            && params.max_depth.is_none_or(|limit| depth < limit)
            && census.rows >= params.min_samples_split
            && census.rows / 2 >= params.min_samples_leaf
    }

    /// Whether threads share the node's columns, because there are too few other nodes to keep them busy.
    #[inline]
    fn is_shared(&self, node: &Node) -> bool {
        let (rows, threads) = (node.census.rows, self.workers.threads());
        let is_alone = self.params.max_leaf_nodes.is_some() || rows * threads > self.total_rows;
        threads > 1
            && is_alone
            && rows * (self.features.listed.len() + self.features.slots.width) >= SHARED_CELLS
    }
}

/// A leaf that may still split. It owns its stretch of each buffer, so subtrees grow apart with no locks.
struct Node<'a> {
    /// In the part of the tree that is being grown.
    index: usize,
    depth: usize,
    /// Depends on the path from the root alone.
    seed: u64,
    /// Whether columns of many categories are charged for them.
    is_charged: bool,
    census: Census,
    runs: Vec<ClassRun>,
    /// Rising row numbers of the table.
    rows: Room<'a>,
    lists: Room<'a>,
    terms: Terms<'a>,
    /// Empty unless it was worked out along with its sibling's.
    histogram: Histogram,
}

/// Items, and as much room for the children's. The two change places at each level.
struct Room<'a> {
    live: &'a mut [u32],
    spare: &'a mut [u32],
}

impl Room<'_> {
    #[inline]
    fn flipped(self) -> Self {
        Self { live: self.spare, spare: self.live }
    }

    /// Splits off the first `len` items.
    #[inline]
    fn take(&mut self, len: usize) -> Self {
        let live = self.live.split_off_mut(..len).unwrap_or_default();
        Self { live, spare: self.spare.split_off_mut(..len).unwrap_or_default() }
    }
}

/// The `index`th number of the SplitMix64 sequence that starts from `seed`.
#[inline]
pub(crate) fn mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}
