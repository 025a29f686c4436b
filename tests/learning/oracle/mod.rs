//! A naive check of a grown tree: each split is the best one, each leaf had reason to stop, each summary is true.
//!
//! It follows the tree that it is given, so a choice between splits that rounding cannot tell apart fails nothing.

mod copies;
mod search;
pub mod tally;

use std::collections::HashMap;

use cdtree::{Algorithm, Criterion, MaxFeatures, Model, Params, Split, Summary, Test};
use search::{Branch, Candidate, Candidates, Search};
use tally::{Counter, Tally};

use crate::table::{Answers, Table, assert_near};

/// Gains that differ by less than this share of the node's impurity must count as tied.
const TIED: f64 = 1e-13;
/// Gains that differ by more than this share must not.
const APART: f64 = 1e-11;
/// The share of a node's weight that rounding may add to a sum over its rows, or take from it.
const ROUNDING: f64 = 2e-15;

/// Fits the table, checks every node, and returns the model.
pub fn fit_and_check(table: &Table, params: &Params) -> Model {
    let model = table.fit(params);
    let mut labels = table.labels().to_vec();
    labels.sort_unstable();
    labels.dedup();
    assert_eq!(model.classes(), labels);
    let criterion = params.criterion.unwrap_or(match params.algorithm {
        _ if labels.is_empty() => Criterion::SquaredError,
        Algorithm::Cart => Criterion::Gini,
        _ => Criterion::Entropy,
    });
    let cuts = if params.algorithm == Algorithm::Id3 { table.cuts(params) } else { Vec::new() };
    let counter = Counter { table, labels: &labels, origin: 0.0 };
    let root = counter.tally(&table.present_rows());
    let (mut categories, mut varying, mut usable) = (Vec::new(), 0, 0);
    for column in 0..table.x.ncols() {
        let (groups, missing) = counter.groups(&table.present_rows(), column, |value| value);
        let is_categorical = table.categorical.contains(&column);
        let values = match cuts.get(column) {
            Some(cuts) if !is_categorical => groups.len().min(cuts.len() + 1),
            _ => groups.len(),
        };
        categories.push(if is_categorical { values } else { 0 });
        varying += usize::from(groups.len() + missing.len().min(1) > 1);
        usable += usize::from(values + missing.len().min(1) > 1);
    }
    let has_repeats = (0..table.x.nrows()).all(|row| table.weight(row).fract() == 0.0);
    let (row_weight, mut is_charged) = (table.row_weight(), varying > 1);
    let [per_row, most_per_row] = copies::observations_per_row(table, has_repeats, &categories);

    let (mut pending, mut visited) = (vec![(0, 0, table.present_rows())], 0);
    while let Some((index, depth, rows)) = pending.pop() {
        let heaviest = rows.iter().max_by(|&&a, &&b| table.weight(a).total_cmp(&table.weight(b))).unwrap();
        let origin = if let Answers::Values(values) = &table.y { values[*heaviest] } else { 0.0 };
        let counter = Counter { origin, ..counter };
        let tally = counter.tally(&rows);
        let whole = Branch::new(&tally, criterion, params);
        let mut search = Search {
            counter,
            params,
            criterion,
            root: &root,
            cuts: &cuts,
            categories: &categories,
            is_charged,
            has_repeats,
            per_row: &per_row,
            row_weight,
            rows: &rows,
            whole,
        };
        if per_row != most_per_row && !Node::new(index, depth, tally.clone(), search).has_split() {
            search.per_row = &most_per_row;
        }
        // A tree whose root has no other split goes without the charge.
        if depth == 0
            && usable > 1
            && params.algorithm != Algorithm::C45
            && categories.iter().any(|&count| count > 12)
        {
            search.is_charged &= (0..categories.len()).any(|column| search.candidates(column).may_split());
            is_charged = search.is_charged;
        }
        let node = Node::new(index, depth, tally, search);
        node.check_summary(model.tree().summary(index));
        match model.tree().split(index) {
            None => node.check_leaf(),
            Some(split) => {
                let children = model.tree().children(index).zip(node.check_split(split));
                pending.extend(children.map(|(child, rows)| (child, depth + 1, rows)));
            }
        }
        visited += 1;
    }
    assert_eq!(visited, model.tree().node_count());
    model
}

/// Checks that `threshold` is the midpoint, to within the rounding of the table's cell type, and below `upper`.
#[track_caller]
pub fn assert_midpoint(threshold: f64, lower: f64, upper: f64, single: bool) {
    assert!(lower <= threshold && threshold < upper, "{threshold} does not part {lower} from {upper}");
    let step = if single { f32::EPSILON.into() } else { f64::EPSILON };
    assert_near(threshold, lower.midpoint(upper), step * lower.abs().max(upper.abs()));
}

/// The first of the greatest weights.
fn first_heaviest(weights: &[f64]) -> usize {
    let most = weights.iter().copied().fold(0.0, f64::max);
    weights.iter().position(|&weight| weight >= most * (1.0 - APART)).unwrap()
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::NEG_INFINITY, f64::max)
}

struct Node<'a> {
    index: usize,
    depth: usize,
    tally: Tally,
    cost: f64,
    /// The greatest distance of a target from the counter's origin; 1 for classes.
    reach: f64,
    /// A gain that falls short of another by no more than this is surely as good. It is negative where rounding
    /// blurs ties.
    tied: f64,
    /// A gain that falls short by more than this is surely worse.
    apart: f64,
    search: Search<'a>,
}

impl Drop for Node<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("failed at node {}, of cost {}: {:?}", self.index, self.cost, self.tally);
        }
    }
}

impl<'a> Node<'a> {
    fn new(index: usize, depth: usize, tally: Tally, search: Search<'a>) -> Self {
        let (Counter { table, origin, .. }, rows) = (search.counter, search.rows);
        let reach = match &table.y {
            Answers::Values(values) => greatest(rows.iter().map(|&row| (values[row] - origin).abs())),
            Answers::Labels(_) => 1.0,
        };
        // Whole weights add up exactly. Others are each rounded to a share of the heaviest that grows with the rows.
        let weights = rows.iter().map(|&row| table.weight(row));
        let is_whole = weights.clone().all(|weight| weight.fract() == 0.0);
        let blurred = if is_whole { 0.0 } else { 20.0 * (rows.len() as f64).powf(1.5) * greatest(weights) };
        let (cost, blur) =
            (tally.cost(search.criterion), ROUNDING * (tally.weight + blurred) * reach * reach);
        let tied = if blur < APART * cost { TIED * cost } else { -blur };
        Self { index, depth, tally, cost, reach, tied, apart: APART * cost + blur, search }
    }

    fn check_summary(&self, summary: Summary) {
        let Tally { rows, weight, mean, ref classes, .. } = self.tally;
        assert_eq!(summary.rows, rows);
        assert_near(summary.weight, weight, APART * weight);
        let mean = mean + self.search.counter.origin;
        let rounding = if self.cost > 0.0 { ROUNDING } else { 0.0 };
        assert_near(
            summary.impurity,
            self.cost / weight,
            APART * self.cost / weight + rounding * self.reach.powi(2),
        );
        assert_near(summary.mean, mean, rounding * (mean.abs() + 100.0 * self.reach));
        assert_eq!(summary.classes.len(), self.tally.class_count());
        assert!(summary.classes.is_sorted_by(|a, b| a.class < b.class));
        for total in summary.classes {
            assert_near(total.weight, classes[total.class], APART * classes[total.class]);
        }
        if !classes.is_empty() {
            assert_eq!(summary.majority(), first_heaviest(classes));
        }
    }

    fn must_stop(&self) -> bool {
        let params = self.search.params;
        self.cost == 0.0 || self.tally.rows < params.min_samples_split || Some(self.depth) == params.max_depth
    }

    /// Whether a split reaches every least gain, when its own gain is moved by `slack`.
    fn gains_enough(&self, split: &Candidate, slack: f64) -> bool {
        let Search { params, root, criterion, .. } = self.search;
        let gain = split.gain + split.luck + slack;
        (criterion != Criterion::SquaredError || gain > 0.0)
            && (params.min_impurity_decrease == 0.0 || gain / root.weight >= params.min_impurity_decrease)
            && (params.min_info_gain == 0.0 || split.bits + slack / self.tally.weight >= params.min_info_gain)
    }

    fn columns(&self) -> Vec<Candidates> {
        (0..self.search.counter.table.x.ncols()).map(|column| self.search.candidates(column)).collect()
    }

    /// The candidates that may be chosen for their gain: those near the best, unless an earlier one is as good.
    fn best_of<'c>(&self, candidates: impl Iterator<Item = &'c Candidate> + Clone) -> Vec<Candidate> {
        let best = greatest(candidates.clone().map(|candidate| candidate.gain));
        let mut near: Vec<Candidate> =
            candidates.filter(|other| other.gain >= best - self.apart).copied().collect();
        near.sort_by(|a, b| a.rank.partial_cmp(&b.rank).unwrap());
        if let Some(first) = near.iter().find(|other| other.gain >= best - self.tied).copied() {
            near.retain(|other| other.rank <= first.rank);
        }
        let mut first_ranks = HashMap::new();
        near.retain(|other| *first_ranks.entry(other.fingerprint).or_insert(other.rank) == other.rank);
        near
    }

    /// The splits that C4.5 may choose among the `drawn` columns, with `None` for a leaf.
    fn best_by_ratio(&self, columns: &[Candidates], drawn: impl Fn(usize) -> bool) -> Vec<Option<Candidate>> {
        let (tied, apart) = (self.tied, self.apart);
        let mut entries: Vec<Candidate> = Vec::new();
        let (mut surely_counted, mut maybe_counted) = (Vec::new(), Vec::new());
        for (column, Candidates { list, charge, .. }) in
            columns.iter().enumerate().filter(|column| drawn(column.0))
        {
            let best = self.best_of(list.iter());
            let Some(gain) = best.first().map(|split| split.gain - charge) else { continue };
            // A numeric column counts towards the mean only if it has paid its charge.
            let is_free = !self.search.has_thresholds(column);
            if self.search.is_in_mean(column) {
                surely_counted.extend((is_free || gain > apart).then_some(gain));
                maybe_counted.extend((is_free || gain > tied).then_some(gain));
            }
            entries.extend(best.iter().map(|&split| Candidate { gain, ..split }).filter(|_| gain > tied));
        }
        let mean = |gains: &[f64]| gains.iter().sum::<f64>() / gains.len().max(1) as f64;
        let may_stop = entries.iter().all(|split| split.gain <= apart);
        entries.retain(|split| split.gain >= mean(&maybe_counted) - apart);

        // A column with tied splits has the ratio of whichever one the builder took.
        let ratio = |split: &Candidate, slack: f64| (split.gain + slack) / split.split_info;
        let sure_ratio = |column: &[Candidate], slack: f64| {
            let is_sure = column[0].gain > apart && column[0].gain >= mean(&surely_counted) - tied;
            if is_sure { -greatest(column.iter().map(|split| -ratio(split, slack))) } else { f64::MIN }
        };
        let by_column = entries.chunk_by(|a, b| a.rank.0 == b.rank.0);
        let level = greatest(by_column.clone().map(|column| sure_ratio(column, -apart)));
        let best = greatest(entries.iter().map(|split| ratio(split, 0.0)));
        let mut allowed = Vec::from_iter(may_stop.then_some(None));
        for column in by_column {
            let charge = columns[column[0].rank.0].charge;
            let near = column.iter().filter(|split| ratio(split, apart) >= level * (1.0 - 1e-9));
            allowed.extend(near.map(|&split| Some(Candidate { gain: split.gain + charge, ..split })));
            if sure_ratio(column, tied) >= best {
                break;
            }
        }
        allowed
    }

    fn has_split(&self) -> bool {
        let columns = self.columns();
        match self.search.params.algorithm {
            Algorithm::C45 if columns.iter().all(|column| !column.partial) => {
                self.best_by_ratio(&columns, |_| true).iter().any(Option::is_some)
            }
            _ => columns.iter().any(Candidates::may_split),
        }
    }

    fn check_leaf(&self) {
        if self.must_stop() {
            return;
        }
        let (params, columns) = (self.search.params, self.columns());
        let best: Vec<Option<Candidate>> = match params.algorithm {
            Algorithm::C45 if params.max_features != MaxFeatures::All => {
                // Draws go on until a column can split, and any that can may have been the best of its draw.
                let alone =
                    (0..columns.len()).map(|own| self.best_by_ratio(&columns, |column| column == own));
                let may_stop = alone.clone().all(|best| best.iter().any(Option::is_none));
                alone.flatten().filter(|split| split.is_some() || may_stop).collect()
            }
            Algorithm::C45 => self.best_by_ratio(&columns, |_| true),
            // Any column may have been the best of the draw.
            _ if params.max_features != MaxFeatures::All => {
                columns.iter().flat_map(|column| self.best_of(column.list.iter())).map(Some).collect()
            }
            _ => self.best_of(columns.iter().flat_map(|column| &column.list)).into_iter().map(Some).collect(),
        };
        // A subset that is better by Gini than any listed may gain fewer bits, and by gain ratio anything may follow.
        let unknown_bits = columns.iter().any(|column| column.partial)
            && (params.min_info_gain > 0.0
                || params.min_impurity_decrease > 0.0
                    && self.search.categories.iter().any(|&count| count > 12)
                || params.algorithm == Algorithm::C45);
        let falls_short =
            |split: &Option<Candidate>| split.is_none_or(|split| !self.gains_enough(&split, -self.apart));
        assert!(best.is_empty() || unknown_bits || best.iter().any(falls_short), "a leaf, despite {best:?}");
    }

    /// Returns the rows of each branch.
    fn check_split(&self, split: Split) -> Vec<Vec<usize>> {
        let Search { counter, params, rows, .. } = self.search;
        assert!(!self.must_stop(), "{split:?} where growth must stop");
        let mut branches = vec![Vec::new(); split.branches()];
        for &row in rows {
            let branch = split.branch(counter.table.x[[row, split.column]]);
            branches[branch.expect("a training row takes no branch")].push(row);
        }
        let tallies: Vec<Tally> = branches.iter().map(|rows| counter.tally(rows)).collect();
        let rank = self.check_test(split, &tallies);
        let scores: Vec<Branch> = tallies.iter().map(|tally| self.search.branch(tally)).collect();
        let chosen =
            self.search.score(rank, &scores).unwrap_or_else(|| panic!("{split:?} has a small branch"));
        let share = if split.test == Test::Present { 1.0 } else { self.search.real_share(split.column) };
        assert!(share > 0.0, "{split:?} does no better than chance");
        let chosen = chosen.charged(share);
        let slack = if self.search.criterion == Criterion::SquaredError { -self.tied } else { self.apart };
        assert!(self.gains_enough(&chosen, slack), "{chosen:?} gains too little");

        let mut columns = self.columns();
        let (count, own, size) = (columns.len(), split.column, params.max_features.of(columns.len()));
        let is_columns_best = columns[own].list.iter().all(|other| other.gain <= chosen.gain + self.apart);
        if columns[own].partial {
            columns[own].list.push(chosen);
        }
        let best: Vec<Candidate> = if params.algorithm == Algorithm::C45 {
            if (0..count).any(|column| column != own && columns[column].partial) {
                // The mean gain is not known.
                vec![chosen]
            } else if size == count {
                self.best_by_ratio(&columns, |_| true).into_iter().flatten().collect()
            } else {
                // The draw is not known, but it is some set of that size, or what the earlier draws left.
                let draws = (0..1_u32 << count).filter(|draw| {
                    draw >> own & 1 == 1 && [size, count % size].contains(&(draw.count_ones() as usize))
                });
                draws
                    .flat_map(|draw| self.best_by_ratio(&columns, |column| draw >> column & 1 == 1))
                    .flatten()
                    .collect()
            }
        } else if size < count {
            // The draw is not known, but it holds no column that is better than the chosen one.
            let level = chosen.gain + self.apart;
            let worse = columns.iter().filter(|column| column.list.iter().all(|other| other.gain <= level));
            assert!(worse.count() >= size, "too few columns were drawn");
            self.best_of(columns[own].list.iter().chain([&chosen]))
        } else {
            self.best_of(columns.iter().flat_map(|column| &column.list).chain([&chosen]))
        };
        let allowed = is_columns_best && best.iter().any(|other| other.rank == rank);
        assert!(allowed, "{split:?} is {chosen:?}, but the best is {best:?}");
        branches
    }

    /// Checks that the test has the form that the algorithm and the node's values call for.
    fn check_test(&self, split: Split, branches: &[Tally]) -> search::Rank {
        let (search, column) = (&self.search, split.column);
        let (groups, missing) = search.groups(column);
        let keys: Vec<f64> = groups.iter().map(|group| group.key).collect();
        let heaviest = first_heaviest(&branches.iter().map(|branch| branch.weight).collect::<Vec<_>>());
        assert!(!missing.is_empty() || split.missing == heaviest, "{split:?} sends missing values astray");
        let two_way = search.params.algorithm == Algorithm::Cart || search.has_rare_value(column);
        match split.test {
            Test::Present => {
                assert_eq!(split.missing, 1);
                return search.rank_of_present(column);
            }
            Test::Threshold(threshold) if !search.has_thresholds(column) => {
                assert!(
                    two_way
                        && keys.iter().any(|&key| search.cuts[column].get(key as usize) == Some(&threshold))
                );
            }
            Test::Threshold(threshold) => {
                let above = keys.partition_point(|&key| key <= threshold);
                assert_midpoint(threshold, keys[above - 1], keys[above], search.counter.table.single);
                return (column, keys[above - 1], !missing.is_empty() && split.missing == 0);
            }
            Test::Intervals(intervals) => {
                assert!(!search.is_categorical(column) && !search.has_thresholds(column) && !two_way);
                let bounds = [&[f64::NEG_INFINITY], &search.cuts[column][..], &[f64::INFINITY]].concat();
                let seen = keys.iter().map(|&key| [bounds[key as usize], bounds[key as usize + 1]]);
                assert_eq!(intervals, seen.collect::<Vec<_>>());
            }
            Test::Categories(codes) => {
                assert!(search.is_categorical(column) && !two_way);
                assert_eq!(codes, keys);
            }
            Test::Subsets { left, right, unseen } => {
                assert!(search.is_categorical(column) && two_way);
                assert!(left.is_sorted() && right.is_sorted() && left[0] < right[0], "{split:?}");
                let mut codes = [left, right].concat();
                codes.sort_by(f64::total_cmp);
                assert_eq!((codes, unseen), (keys, heaviest));
            }
        }
        (column, 0.0, false)
    }
}
