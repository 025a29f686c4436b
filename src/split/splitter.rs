//! Finds a node's best split.

mod sparse;
mod stores;

use std::cmp::Reverse;

use super::chance::{Chance, Charge};
use super::draw::Drawn;
use super::gain_ratio::{Charges, GainRatio};
use super::nominal::{self, Nominal};
use super::orders::{self, Found};
use super::rules::{Ranking, Rules};
use crate::error::Result;
use crate::kernels::bins::BinSearch;
use crate::kernels::candidates::{Candidate, Candidates, Cut};
use crate::kernels::histogram::{Counted, CountedY, Histogram};
use crate::kernels::lists::{List, ListSearch};
use crate::kernels::scorer::{NodeY, Scorer};
use crate::kernels::sparse_lists::SparseSearch;
use crate::kernels::subset_bounds::SubsetBounds;
use crate::loss::definition::Loss;
use crate::loss::monotonic::{self, Bounds, Constraint};
use crate::loss::sums::rank;
use crate::memory::{self, TryVec};
use crate::random::mix;
use crate::table::columns::{Columns, Scale};
use crate::table::node::NodeRows;
use crate::table::statistics::{ScorerBuffers, Statistics};
use crate::tree::Summary;
use crate::workers::{Pool, Workers};

/// The split that a node will make.
pub(crate) struct BestSplit {
    pub column: usize,
    pub cut: Cut,
    /// The fall in impurity.
    pub gain: f64,
    /// For [`Cut::Multiway`] and [`Cut::Subsets`], the branch of each of the node's values, missing first.
    pub branches: Vec<u32>,
    /// Whether it was chosen with the charge for many categories, as its children's splits must be.
    pub(super) is_charged: bool,
}

impl BestSplit {
    #[inline]
    pub fn branch_count(&self) -> usize {
        self.branches.iter().max().map_or(2, |&last| last as usize + 1)
    }
}

/// What a node's search takes from its path from the root, and from nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub depth: usize,
    seed: u64,
    pub(super) is_charged: bool,
    pub bounds: Bounds,
}

/// What one thread needs to search some of a node's columns.
#[derive(Default)]
struct ColumnScratch {
    candidates: Candidates,
    thresholds: ListSearch,
    sparse: SparseSearch,
    subset_bounds: SubsetBounds,
    nominal: nominal::Scratch,
    orders: orders::Scratch,
}

/// What one thread needs to search a node.
#[derive(Default)]
pub(crate) struct Scratch {
    scorer: ScorerBuffers,
    lists: Vec<List<'static>>,
    own: ColumnScratch,
    bins: BinSearch,
    drawn: Drawn,
    /// The drawn columns of one direction.
    directed: Drawn,
    charges: Charges,
    /// The counts of the node that was last searched.
    pub histogram: Histogram,
}

/// Finds the splits of one tree.
pub(crate) struct Splitter<'a> {
    columns: &'a Columns<'a>,
    rules: &'a Rules,
    workers: &'a Workers,
    total_weight: f64,
    gain_ratio: Option<GainRatio<'a>>,
    charge: Option<Charge>,
    /// Whether every column is split by thresholds.
    is_all_ordered: bool,
    /// For the threads that help with a large node.
    spare_scratch: Pool<ColumnScratch>,
}

/// One node's search.
#[derive(Clone, Copy)]
struct Search<'a> {
    /// For thresholds.
    ordered: Scorer<'a>,
    nominal: Nominal<'a>,
    histogram: &'a Histogram,
    is_shared: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(columns: &'a Columns<'a>, rules: &'a Rules, root: &NodeRows, workers: &'a Workers) -> Self {
        Self {
            columns,
            rules,
            workers,
            total_weight: root.statistics.weight,
            gain_ratio: (rules.ranking == Ranking::GainRatio).then(|| GainRatio::new(columns, root)),
            charge: Charge::new(columns, &root.statistics, rules.branching),
            is_all_ordered: columns.all.iter().all(|column| matches!(column.scale, Scale::Ordered)),
            spare_scratch: Pool::default(),
        }
    }

    pub fn root_path(&self) -> Path {
        Path { depth: 0, seed: mix(self.rules.seed, 0), is_charged: true, bounds: Bounds::NONE }
    }

    #[inline]
    pub fn child_path<'s>(
        &self,
        path: Path,
        split: &BestSplit,
        branch: usize,
        mut children: impl Iterator<Item = Summary<'s>>,
    ) -> Path {
        let mut bounds = path.bounds;
        if let (Some(&direction), Cut::Before { .. }) =
            (self.rules.requirements.directions.get(split.column), split.cut)
        {
            let values = std::array::from_fn(|_| children.next().map_or(0.0, monotonic::value));
            bounds = bounds.of_children(direction, values)[branch];
        }
        Path {
            depth: path.depth + 1,
            seed: mix(path.seed, branch as u64),
            is_charged: split.is_charged,
            bounds,
        }
    }

    /// Whether the node is worth a search.
    #[inline]
    pub fn may_split(&self, node: &Statistics, depth: usize) -> bool {
        !node.is_pure
            && self.rules.limits.may_split(node.rows, depth)
            && self.gain_ratio.as_ref().is_none_or(|rules| rules.may_split(node))
    }

    /// The node's best split, if it has one that is good enough. If it `is_shared`, threads share its columns.
    pub fn best_split(
        &self,
        node: &mut NodeRows,
        path: Path,
        is_shared: bool,
        scratch: &mut Scratch,
    ) -> Result<Option<BestSplit>> {
        self.search(node, path, is_shared, scratch, None)
    }

    /// The best split of each drawn column that has one, with the greatest gain first. A column of many categories
    /// is left out unless it wins, since a training loss would flatter it.
    pub fn best_of_each_column(
        &self,
        node: &mut NodeRows,
        path: Path,
        is_shared: bool,
        scratch: &mut Scratch,
    ) -> Result<Vec<BestSplit>> {
        let mut all = Vec::new();
        self.search(node, path, is_shared, scratch, Some(&mut all))?;
        all.sort_unstable_by_key(|split| (Reverse(rank(split.gain)), split.column));
        Ok(all)
    }

    /// Returns the winner, or else fills `each_column`.
    fn search(
        &self,
        node: &mut NodeRows,
        path: Path,
        is_shared: bool,
        scratch: &mut Scratch,
        each_column: Option<&mut Vec<BestSplit>>,
    ) -> Result<Option<BestSplit>> {
        self.workers.check()?;
        let Scratch { scorer, lists: spare_lists, own, bins, drawn, directed, charges, histogram } = scratch;
        let (&Self { columns, rules, .. }, statistics) = (self, node.statistics);
        let is_counted = !node.histogram.is_empty();
        if is_counted {
            *histogram = std::mem::take(&mut node.histogram);
        }
        let (node, is_sparse) = (&*node, columns.is_sparse());
        if is_sparse && !self.may_split_sparse(node) {
            return Ok(None);
        }
        let scorer = node.scorer(columns, rules.loss, scorer, self.workers)?;
        let is_free = rules.requirements.directions.is_empty();
        let scorer = Scorer { min_rows: rules.limits.min_samples_leaf, ..scorer }
            .with_min_weight(rules.limits.min_leaf_weight(self.total_weight) / statistics.weight_unit);
        if !is_counted && !rules.is_random && !columns.slots.banks().is_empty() {
            histogram.count(&columns.slots, &counted(node, &scorer), self.workers, is_shared)?;
        }
        let (min_side_weight, min_branch_weight) = self.gain_ratio.as_ref().map_or((0.0, 0.0), |rules| {
            (rules.min_side_weight(&statistics), rules.min_branch_weight(&statistics))
        });
        let chance = self.charge.filter(|_| path.is_charged).map(|charge| Chance::new(columns, node, charge));
        let nominal =
            Nominal { columns, scorer: &scorer, branching: rules.branching, min_branch_weight, chance };
        let mut search =
            Search { ordered: scorer.with_min_weight(min_side_weight), nominal, histogram, is_shared };

        let (mut lists, mut dealt) = (recycle(std::mem::take(spare_lists)), 0);
        let rankings = if self.gain_ratio.is_some() || each_column.is_some() { columns.all.len() } else { 1 };
        let clear = |candidates: &mut Candidates| match scorer.totals.tolerance() {
            tolerance if is_sparse && rankings > 1 => {
                candidates.clear_in(rankings, tolerance, node.sparse_lists().map(|list| (list.column, 0.0)))
            }
            tolerance => candidates.clear(rankings, tolerance),
        };
        let mut by_orders;
        // Each round draws more columns, until one of them can split.
        let winner = loop {
            let places = dealt..columns.read.len().min(dealt + rules.drawn_columns);
            dealt = places.end;
            drawn.deal(path.seed, &columns.read, columns.all.len(), places)?;
            if is_sparse && dealt < columns.read.len() && !drawn.has_any(&node.stretches) {
                continue;
            }
            let room = &mut lists;
            let lists = self.drawn_lists(node, drawn, room)?;
            let (whole, candidates) = ((&statistics, &search.ordered), &mut own.candidates);
            match &self.gain_ratio {
                None => clear(candidates)?,
                Some(rules) if is_sparse => {
                    rules.charge_sparse_thresholds(whole, node.sparse_lists(), charges, candidates)?
                }
                Some(rules) => {
                    let stores = (lists[0], search.histogram);
                    rules.charge_thresholds(whole, stores, &mut own.nominal.groups, charges, candidates)?
                }
            }
            by_orders = rules.is_random || matches!(rules.loss, Loss::Quantile(_));
            if by_orders {
                self.search_orders(node, path, &search, drawn, own)?;
                // Quantiles often stay put under every split of a node that is far from pure. Squared error then
                // picks one, where the tie rule would peel off a row at a time.
                let tolerance = scorer.totals.tolerance();
                if is_free
                    && !rules.is_random
                    && own.orders.found.iter().all(|found| found.candidate.gain <= tolerance)
                {
                    by_orders = false;
                    clear(&mut own.candidates)?;
                }
            }
            if !by_orders && is_sparse {
                self.search_sparse(node, path, &search, drawn, own)?;
            } else if !by_orders && is_free {
                self.search_codes(&search, drawn, bins, own)?;
                self.search_lists(&search, lists, own)?;
            } else if !by_orders {
                for direction in [0.0, 1.0, -1.0] {
                    directed.select(drawn, &rules.requirements.directions, direction)?;
                    let constraint =
                        Constraint::new(path.bounds, direction, statistics.mean, statistics.value_unit);
                    let ordered = Scorer { constraint: constraint.as_ref(), ..search.ordered };
                    let search = Search { ordered, ..search };
                    self.search_codes(&search, directed, bins, own)?;
                    self.search_lists(&search, self.drawn_lists(node, directed, room)?, own)?;
                }
                self.search_missing_in_directed(node, &search, drawn, own)?;
            }
            let winner = match &self.gain_ratio {
                Some(rules) => rules.choose(&scorer, own.candidates.best_of_each_column(), charges),
                None => own.candidates.best(),
            };
            if winner.is_none() && dealt < columns.read.len() {
                continue;
            }
            match &mut search.nominal.chance {
                _ if winner.is_some() => break winner,
                // A look-up table reads like copies, so its key gets a turn once nothing else can split.
                Some(chance) if chance.merges_doubtful => chance.merges_doubtful = false,
                // Columns that tell nothing alone may do so together, so a tree whose root has no other split goes
                // uncharged.
                Some(_)
                    if path.depth == 0
                        && self.gain_ratio.is_none()
                        && self.charge.is_some_and(|charge| charge.has_pairs) =>
                {
                    search.nominal.chance = None
                }
                _ => break None,
            }
            dealt = 0;
        };
        *spare_lists = recycle(lists);
        let Some(all) = each_column else {
            return winner.map_or(Ok(None), |winner| self.accept(winner, by_orders, node, &search, own));
        };
        for best in memory::copied(own.candidates.best_of_each_column())? {
            let is_charged =
                search.nominal.chance.is_some_and(|chance| chance.charges(&columns.all[best.column]));
            if !is_charged || winner.is_some_and(|winner| winner.column == best.column) {
                all.try_extend(self.accept(best, by_orders, node, &search, own)?)?;
            }
        }
        Ok(None)
    }

    /// The winner with its branches and its whole gain, if that is enough.
    #[inline]
    fn accept(
        &self,
        winner: Candidate,
        by_orders: bool,
        node: &NodeRows,
        search: &Search,
        ColumnScratch { nominal: scratch, orders, .. }: &mut ColumnScratch,
    ) -> Result<Option<BestSplit>> {
        let (Candidate { mut gain, column, cut, .. }, scorer) = (winner, search.nominal.scorer);
        let mut branches = Vec::new();
        if by_orders {
            let is_winner =
                |found: &&mut Found| (found.candidate.column, found.candidate.cut) == (column, cut);
            if let Some(found) = orders.found.iter_mut().find(is_winner) {
                (gain, branches) = (found.whole_gain, std::mem::take(&mut found.branches));
            }
        } else if matches!(cut, Cut::Multiway | Cut::Subsets) {
            self.read_groups(column, node, search, scratch)?;
            gain = search.nominal.best(column, scratch)?.map_or(gain, |uncharged| uncharged.gain);
            branches = memory::copied(&scratch.buffers.branches)?;
        }
        let (Statistics { weight, impurity_unit, .. }, tolerance) =
            (node.statistics, scorer.totals.tolerance());
        // A classifier makes a split that gains nothing, so that it can learn XOR, and a random split says nothing of
        // the others.
        let gains = self.rules.loss.classifies() || self.rules.is_random || gain > tolerance;
        if !by_orders && matches!(self.rules.loss, Loss::Quantile(_)) {
            gain = 0.0;
        }
        let is_useful = gains
            && self.rules.limits.gains_enough((gain + tolerance) * impurity_unit, weight / self.total_weight);
        let is_charged = search.nominal.chance.is_some();
        Ok(is_useful.then_some(BestSplit { column, cut, gain: gain * impurity_unit, branches, is_charged }))
    }
}

fn counted<'n>(node: &'n NodeRows, scorer: &Scorer<'n>) -> Counted<'n> {
    let y = match scorer.y {
        NodeY::Classes { .. } => CountedY::Classes(&node.runs),
        NodeY::Numbers(moments) => CountedY::Numbers { moments, totals: scorer.totals.sums },
        NodeY::Outputs(_) => unreachable!("with several outputs, no column is coded"),
    };
    Counted {
        rows: node.rows.live,
        y,
        weights: scorer.weights,
        needs_rows: scorer.weights.is_some() && scorer.min_rows > 1,
    }
}

/// An empty vector of another lifetime, in the same allocation.
fn recycle<'b>(mut lists: Vec<List>) -> Vec<List<'b>> {
    lists.clear();
    lists.into_iter().map(|list| List { entries: &[], ..list }).collect()
}
