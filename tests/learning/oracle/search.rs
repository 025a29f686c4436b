//! Lists the splits that a node may make.

use cdtree::{Algorithm, Criterion, Params};

use super::tally::{Counter, Group, Tally, entropy_cost};

/// Subsets among more than two classes are exact up to this many categories.
const EXACT_CATEGORIES: usize = 12;

/// A split's place in the order of ties: its column, its threshold's lower neighbour, and whether missing values go
/// left. Missing against present has an infinite threshold. Other splits, all those into subsets among them, have 0.
pub type Rank = (usize, f64, bool);

#[derive(Clone, Copy, Debug, Default)]
pub struct Candidate {
    pub rank: Rank,
    /// The fall in weight times impurity, less `luck`.
    pub gain: f64,
    /// The part of it that is put down to chance, in a column of many categories.
    pub luck: f64,
    /// The information gain in bits, where a setting needs it.
    pub bits: f64,
    /// Weight times the entropy of the branches' sizes, for C4.5.
    pub split_info: f64,
    /// Equal for splits that part the rows alike.
    pub fingerprint: u64,
}

/// What one branch adds to a split's score.
#[derive(Clone, Copy)]
pub struct Branch {
    rows: usize,
    weight: f64,
    cost: f64,
    entropy: f64,
    fingerprint: u64,
}

#[derive(Default)]
pub struct Candidates {
    pub list: Vec<Candidate>,
    /// Whether the builder may find a better split than these.
    pub partial: bool,
    /// What C4.5 takes off the gain for the choice of a threshold.
    pub charge: f64,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub counter: Counter<'a>,
    pub params: &'a Params,
    pub criterion: Criterion,
    pub root: &'a Tally,
    /// ID3's cuts, by column.
    pub cuts: &'a [Vec<f64>],
    /// By column, the table's categories; 0 for a numeric column.
    pub categories: &'a [usize],
    /// Whether columns of many categories are charged for them.
    pub is_charged: bool,
    /// Whether the table's weights are all whole.
    pub has_repeats: bool,
    /// By column, the observations for each row.
    pub per_row: &'a [f64],
    pub row_weight: f64,
    pub rows: &'a [usize],
    pub whole: Branch,
}

impl Candidates {
    pub fn may_split(&self) -> bool {
        self.partial || !self.list.is_empty()
    }
}

impl Candidate {
    pub fn charged(self, share: f64) -> Self {
        Self { gain: self.gain * share, luck: self.gain * (1.0 - share), ..self }
    }
}

impl Branch {
    pub fn new(tally: &Tally, criterion: Criterion, params: &Params) -> Self {
        let entropy = if params.min_info_gain > 0.0 { tally.cost(Criterion::Entropy) } else { 0.0 };
        let Tally { rows, weight, fingerprint, .. } = *tally;
        Self { rows, weight, cost: tally.cost(criterion), entropy, fingerprint }
    }
}

fn reaches(weight: f64, least: f64) -> bool {
    weight >= least * (1.0 - 1e-13)
}

impl Search<'_> {
    pub fn is_categorical(&self, column: usize) -> bool {
        self.counter.table.categorical.contains(&column)
    }

    pub fn has_thresholds(&self, column: usize) -> bool {
        !self.is_categorical(column) && self.params.algorithm != Algorithm::Id3
    }

    /// The node's rows by value, or by the number of their ID3 interval, and those that are missing.
    pub fn groups(&self, column: usize) -> (Vec<Group>, Vec<usize>) {
        let by_interval = !self.is_categorical(column) && !self.has_thresholds(column);
        let interval = |value: f64| self.cuts[column].partition_point(|&cut| cut < value) as f64;
        self.counter.groups(self.rows, column, |value| if by_interval { interval(value) } else { value })
    }

    pub fn branch(&self, tally: &Tally) -> Branch {
        Branch::new(tally, self.criterion, self.params)
    }

    pub fn rank_of_present(&self, column: usize) -> Rank {
        let among_subsets = !self.has_thresholds(column)
            && (self.params.algorithm == Algorithm::Cart || self.has_rare_value(column));
        (column, if among_subsets { 0.0 } else { f64::INFINITY }, false)
    }

    fn least_c45_side(&self) -> f64 {
        (0.1 * self.whole.weight / self.root.class_count() as f64)
            .clamp(2.0 * self.row_weight, 25.0 * self.row_weight)
    }

    /// The bits that name one of the thresholds with enough weight of present values on each side.
    fn charge(&self, groups: &[Tally]) -> f64 {
        let least = self.least_c45_side().max(self.params.min_weight_fraction_leaf * self.root.weight);
        let (whole, mut left, mut count) = (groups.iter().map(|group| group.weight).sum::<f64>(), 0.0, 0_u32);
        for group in groups {
            left += group.weight;
            count += u32::from(reaches(left.min(whole - left), least));
        }
        f64::from(count.max(1)).log2() * self.row_weight
    }

    /// The share of a column's gain that counts, by one-way analysis of variance over its categories.
    pub fn real_share(&self, column: usize) -> f64 {
        let table_rows = if self.has_repeats { self.root.weight } else { self.root.rows as f64 };
        let count = self.categories[column];
        let is_many =
            self.params.algorithm != Algorithm::Cart || count > 32 || count as f64 > 0.3 * table_rows;
        if !self.is_charged || count <= 12 || !is_many {
            return 1.0;
        }
        let (groups, missing) = self.groups(column);
        let sets = groups.iter().map(|group| &group.rows).chain((!missing.is_empty()).then_some(&missing));
        let measure =
            if self.criterion == Criterion::SquaredError { self.criterion } else { Criterion::Gini };
        let within: f64 = sets.clone().map(|rows| self.counter.tally(rows).cost(measure)).sum();
        let explained = 1.0 - within / self.counter.tally(self.rows).cost(measure);
        let (k, count, weight) = (sets.count() as f64, self.rows.len() as f64, self.whole.weight);
        let squares: f64 =
            self.rows.iter().map(|&row| (self.counter.table.weight(row) / weight).powi(2)).sum();
        let (rows, efficiency) =
            if self.has_repeats { (weight, 1.0) } else { (count, 1.0 / (squares * count)) };
        let n = k + (rows * self.per_row[column] - k).max(0.0) * efficiency;
        // The mean and the variance of a beta distribution.
        let (a, b) = ((k - 1.0) / 2.0, (n - k) / 2.0);
        let deviation = (a * b / ((a + b).powi(2) * (a + b + 1.0))).sqrt();
        let mean = a / (a + b);
        if explained > (mean + 3.0 * deviation) * (1.0 + 1e-9) { 1.0 - mean / explained } else { 0.0 }
    }

    /// Whether ID3 or C4.5 must split the column in two, since a value is too rare for its own branch.
    pub fn has_rare_value(&self, column: usize) -> bool {
        let (groups, _) = self.groups(column);
        groups.len() > 2
            && groups.iter().any(|group| !self.fits(&self.branch(&self.counter.tally(&group.rows))))
    }

    /// Whether C4.5 counts the column towards the mean gain.
    pub fn is_in_mean(&self, column: usize) -> bool {
        let is_many =
            |&categories: &usize| reaches(categories as f64, 0.3 * self.root.weight / self.row_weight);
        !is_many(&self.categories[column]) || self.categories.iter().all(is_many)
    }

    fn fits(&self, branch: &Branch) -> bool {
        branch.rows >= self.params.min_samples_leaf
            && reaches(branch.weight, self.params.min_weight_fraction_leaf * self.root.weight)
    }

    /// Scores a split, or gives `None` if it breaks a limit on the size of its branches.
    pub fn score(&self, rank: Rank, branches: &[Branch]) -> Option<Candidate> {
        let mut split_info = 0.0;
        if self.params.algorithm == Algorithm::C45 {
            let least =
                if self.has_thresholds(rank.0) { self.least_c45_side() } else { 2.0 * self.row_weight };
            branches.iter().filter(|branch| reaches(branch.weight, least)).nth(1)?;
            split_info = entropy_cost(&branches.iter().map(|branch| branch.weight).collect::<Vec<_>>());
        }
        let total = |part: fn(&Branch) -> f64| branches.iter().map(part).sum::<f64>();
        branches.iter().all(|branch| self.fits(branch)).then(|| Candidate {
            rank,
            gain: self.whole.cost - total(|branch| branch.cost),
            bits: (self.whole.entropy - total(|branch| branch.entropy)) / self.whole.weight,
            split_info,
            luck: 0.0,
            fingerprint: branches.iter().fold(0, |sum, branch| sum.wrapping_add(branch.fingerprint)),
        })
    }

    pub fn candidates(&self, column: usize) -> Candidates {
        let (groups, missing) = self.groups(column);
        let missing = self.counter.tally(&missing);
        let tallies = || groups.iter().map(|group| self.counter.tally(&group.rows)).collect::<Vec<_>>();
        let mut found = Candidates::default();
        if groups.len() > 1 {
            match self.params.algorithm {
                _ if self.has_thresholds(column) => found.list = self.thresholds(column, &groups, &missing),
                Algorithm::Cart => found = self.subsets(column, tallies(), &missing),
                _ if !self.has_rare_value(column) => found.list = self.multiway(column, &tallies(), &missing),
                _ if self.is_categorical(column) => found = self.subsets(column, tallies(), &missing),
                _ => {
                    found.list = self.thresholds(column, &groups, &missing);
                    found.list.iter_mut().for_each(|split| split.rank = (column, 0.0, false));
                }
            }
            let share = self.real_share(column);
            if share == 0.0 {
                found = Candidates::default();
            }
            found.list.iter_mut().for_each(|split| *split = split.charged(share));
        }
        if self.params.algorithm == Algorithm::C45 && self.has_thresholds(column) {
            found.charge = self.charge(&tallies());
        }
        if missing.rows > 0 && !groups.is_empty() {
            let mut present = self.counter.tally(&[]);
            groups.iter().for_each(|group| self.counter.add(&mut present, &group.rows));
            let branches = [self.branch(&present), self.branch(&missing)];
            found.list.extend(self.score(self.rank_of_present(column), &branches));
        }
        found
    }

    fn thresholds(&self, column: usize, groups: &[Group], missing: &Tally) -> Vec<Candidate> {
        let sweep = |start: &Tally, groups: &mut dyn Iterator<Item = &Group>| {
            let mut tally = start.clone();
            let grow = |group: &Group| {
                self.counter.add(&mut tally, &group.rows);
                self.branch(&tally)
            };
            groups.map(grow).collect::<Vec<_>>()
        };
        let nothing = self.counter.tally(&[]);
        let mut list = Vec::new();
        for (missing_left, left, right) in [(false, &nothing, missing), (true, missing, &nothing)] {
            if missing_left && missing.rows == 0 {
                break;
            }
            let (lefts, rights) = (sweep(left, &mut groups.iter()), sweep(right, &mut groups.iter().rev()));
            for ((group, &left), &right) in groups.iter().zip(&lefts).zip(rights.iter().rev().skip(1)) {
                list.extend(self.score((column, group.key, missing_left), &[left, right]));
            }
        }
        list
    }

    fn multiway(&self, column: usize, groups: &[Tally], missing: &Tally) -> Vec<Candidate> {
        let mut branches: Vec<Branch> = groups.iter().map(|group| self.branch(group)).collect();
        let hosts = if missing.rows > 0 { groups.len() } else { 1 };
        let join = |host: usize| {
            let alone = std::mem::replace(&mut branches[host], self.branch(&groups[host].plus(missing)));
            let candidate = self.score((column, 0.0, false), &branches);
            branches[host] = alone;
            candidate
        };
        (0..hosts).filter_map(join).collect()
    }

    fn subsets(&self, column: usize, mut groups: Vec<Tally>, missing: &Tally) -> Candidates {
        let categories = groups.len();
        groups.extend((missing.rows > 0).then(|| missing.clone()));
        let node = groups[1..].iter().fold(groups[0].clone(), |sum, group| sum.plus(group));
        let unlimited = self.params.min_samples_leaf == 1 && self.params.min_weight_fraction_leaf == 0.0;
        let has_order = node.class_count() <= 2;
        // Under a limit on size, the best subset need not be a cut in the order.
        let exhaustive =
            if has_order { unlimited && categories <= 7 } else { categories <= EXACT_CATEGORIES };

        let mut list = Vec::new();
        let mut offer = |left: &Tally, right: &Tally| {
            list.extend(self.score((column, 0.0, false), &[self.branch(left), self.branch(right)]));
        };
        let nothing = self.counter.tally(&[]);
        if exhaustive {
            each_partition(&groups[1..], &groups[0], &nothing, &mut offer);
        } else if has_order {
            let class = node.classes.iter().position(|&weight| weight > 0.0);
            let key = |group: &Tally| class.map_or(group.mean, |class| group.classes[class] / group.weight);
            groups.sort_by(|a, b| key(a).total_cmp(&key(b)));
            let mut rights = vec![nothing.clone()];
            groups.iter().rev().for_each(|group| rights.push(group.plus(&rights[rights.len() - 1])));
            let mut left = nothing;
            for (index, pair) in groups.windows(2).enumerate() {
                left.add(&pair[0]);
                if unlimited || key(&pair[1]) - key(&pair[0]) > 1e-9 {
                    offer(&left, &rights[groups.len() - 1 - index]);
                }
            }
        } else if unlimited {
            // All that a heuristic owes is some split.
            list.push(Candidate { rank: (column, 0.0, false), ..Candidate::default() });
        }
        Candidates { list, partial: !(exhaustive || has_order && unlimited), charge: 0.0 }
    }
}

fn each_partition(groups: &[Tally], left: &Tally, right: &Tally, visit: &mut impl FnMut(&Tally, &Tally)) {
    let Some((group, rest)) = groups.split_first() else { return visit(left, right) };
    each_partition(rest, &left.plus(group), right, visit);
    each_partition(rest, left, &right.plus(group), visit);
}
