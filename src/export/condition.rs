//! Sets of the values of one column: those that take a branch, and those that take several in turn.

use std::fmt::{self, Display, Formatter};

use super::names::Name;
use super::output::{joined, piece};
use super::view::View;
use crate::memory;
use crate::{Result, Split, Test};

const INFINITY: f64 = f64::INFINITY;

pub(crate) struct Condition {
    pub column: usize,
    /// Which of the values that are present pass.
    pub values: Values,
    /// Whether a missing value passes.
    pub missing: bool,
}

/// The lists rise. `Except` of nothing is every value, and `Among` nothing is none, for either kind of column.
pub(crate) enum Values {
    /// `lower < x <= upper` for one of these.
    Within(Vec<[f64; 2]>),
    Among(Vec<f64>),
    Except(Vec<f64>),
}

impl Condition {
    pub fn of_branch(split: Split, branch: usize) -> Result<Self> {
        let within = |interval| memory::filled(1, interval).map(Values::Within);
        let values = match split.test {
            Test::Threshold(threshold) => within([[-INFINITY, threshold], [threshold, INFINITY]][branch])?,
            Test::Present if branch == 0 => Values::Except(Vec::new()),
            Test::Present => Values::Among(Vec::new()),
            Test::Intervals(intervals) => within(intervals[branch])?,
            Test::Categories(codes) => Values::Among(memory::filled(1, codes[branch])?),
            Test::Subsets { left, right, unseen } if branch == unseen => {
                Values::Except(memory::copied([right, left][branch])?)
            }
            Test::Subsets { left, right, .. } => Values::Among(memory::copied([left, right][branch])?),
        };
        Ok(Self { column: split.column, values, missing: branch == split.missing })
    }

    /// The values that take no branch, if there are any.
    pub fn of_no_branch(split: Split) -> Result<Option<Self>> {
        let values = match split.test {
            Test::Intervals(intervals) => {
                let lowers = [-INFINITY].into_iter().chain(intervals.iter().map(|&[_, upper]| upper));
                let uppers = intervals.iter().map(|&[lower, _]| lower).chain([INFINITY]);
                Values::within(lowers.zip(uppers).map(<[f64; 2]>::from))?
            }
            Test::Categories(codes) => Values::Except(memory::copied(codes)?),
            Test::Threshold(_) | Test::Present | Test::Subsets { .. } => return Ok(None),
        };
        Ok(Some(Self { column: split.column, values, missing: false }).filter(|rest| !rest.is_impossible()))
    }

    /// What passes both, which must be on one column.
    pub fn and(&self, other: &Self) -> Result<Self> {
        let values = self.values.and(&other.values)?;
        Ok(Self { column: self.column, values, missing: self.missing && other.missing })
    }

    pub fn is_impossible(&self) -> bool {
        !self.missing && matches!(&self.values, Values::Among(codes) if codes.is_empty())
    }

    /// Whether `value`, which is not missing, passes.
    pub fn holds(&self, value: f64) -> bool {
        match &self.values {
            Values::Within(intervals) => {
                intervals.iter().any(|&[lower, upper]| lower < value && value <= upper)
            }
            Values::Among(codes) => has(codes, value),
            Values::Except(codes) => !has(codes, value),
        }
    }

    /// Whether only a missing value passes.
    pub fn needs_missing(&self) -> bool {
        self.missing && matches!(&self.values, Values::Among(codes) if codes.is_empty())
    }

    /// In words that can stand between two "and"s.
    pub fn term(&self, view: &View) -> impl Display {
        let has_or = matches!(&self.values, Values::Within(intervals) if intervals.len() > 1);
        let (open, close) = if has_or { ("(", ")") } else { ("", "") };
        piece(move |f| write!(f, "{open}{}{close}", self.describe(view, true)))
    }

    /// In words, which end in "(or missing)" if that is so, the column had gaps, and `show_missing` asks for it.
    pub fn describe(&self, view: &View, show_missing: bool) -> impl Display {
        let name = view.column(self.column);
        let range = move |&[lower, upper]: &[f64; 2]| {
            piece(move |f| -> fmt::Result {
                if let Some(level) = view.only_level(self.column, [lower, upper]) {
                    return write!(f, "{name} = {}", level.listed());
                }
                let [from, to] = [lower, upper].map(|bound| view.threshold(self.column, bound, Name::listed));
                match (lower.is_finite(), upper.is_finite()) {
                    (false, _) => write!(f, "{name} <= {to}"),
                    (true, false) => write!(f, "{name} > {from}"),
                    (true, true) => write!(f, "{from} < {name} <= {to}"),
                }
            })
        };
        piece(move |f| {
            match &self.values {
                _ if self.needs_missing() => return write!(f, "{name} is missing"),
                Values::Except(codes) if codes.is_empty() => write!(f, "{name} is present")?,
                Values::Within(intervals) => joined(intervals.iter().map(range), " or ").fmt(f)?,
                Values::Among(codes) => write_set(f, view, self.column, codes, true)?,
                Values::Except(codes) => write_set(f, view, self.column, codes, false)?,
            }
            let is_shown = self.missing && show_missing && view.had_gaps(self.column);
            f.write_str(if is_shown { " (or missing)" } else { "" })
        })
    }
}

/// Says that a value `is_in` the codes, or is not, by listing them or else the column's other categories, if those are
/// fewer. A value that is none of its categories is then called unseen.
fn write_set(f: &mut Formatter, view: &View, column: usize, codes: &[f64], is_in: bool) -> fmt::Result {
    let (name, known) = (view.column(column), view.model.schema().columns[column].categories.len());
    let are_named = codes.iter().all(|code| (0.0..known as f64).contains(code));
    let is_flipped = are_named && codes.len() > 1 && 2 * codes.len() > known;
    let (own, others) = if is_flipped { (&[][..], 0..known) } else { (codes, 0..0) };
    let listed = own.iter().copied().chain(others.map(|code| code as f64).filter(|&code| !has(codes, code)));
    let names = joined(listed.clone().map(|code| view.category(column, code).listed()), ", ");
    match (listed.take(2).count(), is_in != is_flipped) {
        (0, _) if is_flipped => {
            return write!(f, "{name} is {}", if is_in { "any seen category" } else { "unseen" });
        }
        (1, true) => write!(f, "{name} = {names}"),
        (1, false) => write!(f, "{name} != {names}"),
        (_, true) => write!(f, "{name} in {{{names}}}"),
        (_, false) => write!(f, "{name} not in {{{names}}}"),
    }?;
    f.write_str(match (is_flipped, is_in) {
        (false, _) => "",
        (true, true) => " (nor unseen)",
        (true, false) => " (or unseen)",
    })
}

fn has(codes: &[f64], code: f64) -> bool {
    codes.get(codes.partition_point(|&other| other < code)) == Some(&code)
}

impl Values {
    /// Drops the intervals that are empty.
    fn within(intervals: impl Iterator<Item = [f64; 2]>) -> Result<Self> {
        let intervals = memory::collect(intervals.filter(|[lower, upper]| lower < upper))?;
        Ok(if intervals.is_empty() { Self::Among(Vec::new()) } else { Self::Within(intervals) })
    }

    fn and(&self, other: &Self) -> Result<Self> {
        let among = |codes: &[f64], others: &[f64], wanted: bool| {
            memory::collect(codes.iter().copied().filter(|&code| has(others, code) == wanted))
                .map(Self::Among)
        };
        match (self, other) {
            // Only the last condition of a rule has more than one interval, so this is linear.
            (Self::Within(ours), Self::Within(theirs)) => Self::within(
                ours.iter().flat_map(|a| theirs.iter().map(|b| [a[0].max(b[0]), a[1].min(b[1])])),
            ),
            // On a numeric column the lists of codes are empty: they stand for every value, or none.
            (Self::Within(intervals), Self::Except(_)) | (Self::Except(_), Self::Within(intervals)) => {
                Self::within(intervals.iter().copied())
            }
            (Self::Within(_), Self::Among(_)) | (Self::Among(_), Self::Within(_)) => {
                Ok(Self::Among(Vec::new()))
            }
            (Self::Among(a), Self::Among(b)) if a.len() <= b.len() => among(a, b, true),
            (Self::Among(a), Self::Among(b)) => among(b, a, true),
            (Self::Among(codes), Self::Except(barred)) | (Self::Except(barred), Self::Among(codes)) => {
                among(codes, barred, false)
            }
            (Self::Except(a), Self::Except(b)) => {
                let mut barred = memory::collect(a.iter().chain(b).copied())?;
                barred.sort_unstable_by(f64::total_cmp);
                barred.dedup();
                Ok(Self::Except(barred))
            }
        }
    }
}
