//! The gain of a quantile loss at every cut of an order of a node's rows.
//!
//! The rows are linked in the order of y, and taken out one by one. A cursor follows the quantile of those that are
//! left, which moves by about one row each time. Taking them out from each end gives both sides of every cut.

use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::loss::monotonic::Constraint;
use crate::loss::quantile::{Point, Quantile};
use crate::loss::sums::NO_GAIN;
use crate::loss::y::Y;
use crate::memory::{self, TryVec};
use crate::table::columns::Columns;
use crate::table::node::NodeRows;

/// A node's rows in the order of each output.
pub(super) struct Ranked {
    outputs: Vec<RankedOutput>,
    /// Turns a fall in the total loss into a gain.
    scale: f64,
}

struct RankedOutput {
    loss: Quantile,
    /// By row of the node, its place in `points`.
    ranks: Vec<u32>,
    /// In search units, with y measured from the node's quantile. A weightless one stands at each end.
    points: Vec<Point>,
    whole: Cursor,
    total_loss: f64,
}

/// What one thread needs for a sweep.
#[derive(Default)]
pub(super) struct Sweep {
    /// By rank, the ranks before and after it.
    links: Vec<[u32; 2]>,
    /// The left and the right side of each cut.
    sides: [Vec<Side>; 2],
    /// By cut, the fall in the total loss; minus infinity if it is not allowed.
    falls: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Side {
    loss: f64,
    weight: f64,
    /// Only worked out under a constraint.
    value: f64,
}

/// The rank of the quantile, with the weight and the weighted y of all the rows and of those below it.
#[derive(Clone, Copy, Default)]
struct Cursor {
    rank: usize,
    weight: f64,
    sum: f64,
    weight_below: f64,
    sum_below: f64,
}

impl Cursor {
    #[inline(always)]
    fn settle(&mut self, least: f64, points: &[Point], neighbour: impl Fn(usize, usize) -> usize) {
        while self.weight_below >= least {
            self.rank = neighbour(self.rank, 0);
            self.add_below(points[self.rank], -1.0);
        }
        while self.weight_below + points[self.rank].1 < least {
            self.add_below(points[self.rank], 1.0);
            self.rank = neighbour(self.rank, 1);
        }
    }

    #[inline(always)]
    fn add_below(&mut self, (y, weight): Point, factor: f64) {
        self.weight_below += weight * factor;
        self.sum_below += y * weight * factor;
    }

    #[inline(always)]
    fn loss(&self, level: f64, quantile: f64) -> f64 {
        level * (self.sum - quantile * self.weight) - (self.sum_below - quantile * self.weight_below)
    }
}

impl Ranked {
    pub fn new(loss: Quantile, columns: &Columns, node: &NodeRows) -> Result<Self> {
        let summaries = node.statistics.summary(&[], &node.outputs).each_output();
        let mut outputs = Vec::new();
        for (y, summary) in columns.outputs().zip(summaries).filter(|(_, summary)| summary.impurity > 0.0) {
            outputs.try_push(RankedOutput::new(loss, y, summary.mean, node)?)?;
        }
        let total_loss: f64 = outputs.iter().map(|output| output.total_loss).sum();
        Ok(Self { outputs, scale: node.statistics.search_impurity / total_loss })
    }

    /// How many orders of categories are worth a try.
    pub fn orders(&self) -> usize {
        self.outputs.len()
    }

    /// One output's quantile in some of the rows. `points` is room.
    pub fn quantile_of(&self, output: usize, entries: &[Entry], points: &mut Vec<Point>) -> Result<f64> {
        let own = &self.outputs[output];
        points.clear();
        points.try_extend(entries.iter().map(|&entry| own.points[own.ranks[entry::row(entry)] as usize]))?;
        Ok(own.loss.measure(points).0)
    }

    /// Gives the gain of the cut before any place of `order` but the first, or [`NO_GAIN`] if it is not allowed.
    pub fn gains<'s>(
        &'s self,
        order: &[Entry],
        min_weight: f64,
        constraint: Option<Constraint>,
        Sweep { links, sides: [lefts, rights], falls }: &'s mut Sweep,
    ) -> Result<impl Fn(usize) -> f64 + use<'s>> {
        let (cuts, links) = (order.len() - 1, links.scratch(order.len() + 2)?);
        let (lefts, rights, falls) = (lefts.scratch(cuts)?, rights.scratch(cuts)?, falls.scratch(cuts)?);
        falls.fill(0.0);
        for output in &self.outputs {
            output.take_out(order.iter().zip(rights.iter_mut()), links, constraint.is_some());
            output.take_out(order.iter().rev().zip(lefts.iter_mut().rev()), links, constraint.is_some());
            for ((fall, left), right) in falls.iter_mut().zip(&*lefts).zip(&*rights) {
                let is_allowed = left.weight.min(right.weight) >= min_weight
                    && constraint.is_none_or(|constraint| constraint.allows(left.value, right.value));
                *fall += if is_allowed {
                    (output.total_loss - (left.loss + right.loss)).max(0.0)
                } else {
                    f64::NEG_INFINITY
                };
            }
        }
        let falls = &*falls;
        Ok(move |place: usize| (falls[place - 1] * self.scale).max(NO_GAIN))
    }
}

impl RankedOutput {
    fn new(loss: Quantile, y: &Y, quantile: f64, node: &NodeRows) -> Result<Self> {
        let weights = node.terms.weights.as_deref();
        let scaled = |&row: &u32| (y.get(row) - quantile) / node.statistics.value_unit;
        let mut order = memory::collect(node.rows.live.iter().map(scaled).zip(0u32..))?;
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ranks, mut points) =
            (memory::zeroed(order.len())?, memory::filled(order.len() + 2, (0.0, 0.0))?);
        let mut whole = Cursor { rank: 1, ..Cursor::default() };
        for (&(y, row), rank) in order.iter().zip(1u32..) {
            let weight = weights.map_or(1.0, |weights| weights[row as usize]);
            (ranks[row as usize], points[rank as usize]) = (rank, (y, weight));
            (whole.weight, whole.sum) = (whole.weight + weight, whole.sum + y * weight);
        }
        whole.settle(loss.goal(whole.weight)[0], &points, |rank, side| rank + 2 * side - 1);
        let total_loss = whole.loss(loss.level, points[whole.rank].0).max(f64::MIN_POSITIVE);
        Ok(Self { loss, ranks, points, whole, total_loss })
    }

    /// Takes out each entry in turn, but not all, and writes what is then left.
    fn take_out<'e>(
        &self,
        steps: impl Iterator<Item = (&'e Entry, &'e mut Side)>,
        links: &mut [[u32; 2]],
        needs_values: bool,
    ) {
        links.iter_mut().zip(0u32..).for_each(|(link, rank)| *link = [rank.saturating_sub(1), rank + 1]);
        let (mut cursor, points) = (self.whole, &self.points[..]);
        for (&entry, side) in steps {
            let rank = self.ranks[entry::row(entry)] as usize;
            let ((y, weight), [before, after]) = (points[rank], links[rank]);
            links[before as usize][1] = after;
            links[after as usize][0] = before;
            (cursor.weight, cursor.sum) = (cursor.weight - weight, cursor.sum - y * weight);
            cursor.add_below((y, weight), -f64::from(u8::from(rank < cursor.rank)));
            if rank == cursor.rank {
                cursor.rank = after as usize;
            }
            let [least, most] = self.loss.goal(cursor.weight);
            cursor.settle(least, points, |rank, side| links[rank][side] as usize);
            let (mut value, own) = points[cursor.rank];
            let loss = cursor.loss(self.loss.level, value);
            if needs_values && cursor.weight_below + own <= most && cursor.weight_below + own < cursor.weight
            {
                value = value.midpoint(points[links[cursor.rank][1] as usize].0);
            }
            *side = Side { loss, weight: cursor.weight, value };
        }
    }
}
