//! The gain of a quantile loss at every cut of an order of a node's rows.
//!
//! The rows are linked in the order of y, and taken out one by one. A cursor follows the quantile of those that are
//! left, which moves by about one row each time. Taking them out from each end gives both sides of every cut.

use std::ops::Range;

use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::stretches::SparseList;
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
    /// By rank, the ranks before and after it. Between sweeps, those are its neighbours among all the rows.
    links: Vec<[u32; 2]>,
    /// Those of one end of a sparse list.
    ranks: Vec<u32>,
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

    /// Gives the gain of the cut before any place of `order` but the first and those among its zeros,
    /// or [`NO_GAIN`] if it is not allowed.
    pub fn gains<'s>(
        &'s self,
        order: &SparseList,
        min_weight: f64,
        constraint: Option<Constraint>,
        Sweep { links, ranks, sides: [lefts, rights], falls }: &'s mut Sweep,
    ) -> Result<impl Fn(usize) -> f64 + use<'s>> {
        let &SparseList { entries, gap, zeros, .. } = order;
        let (cuts, needs_values) = (entries.len() - usize::from(zeros == 0), constraint.is_some());
        links.try_extend((links.len()..order.rows() + 2).map(neighbours))?;
        let (lefts, rights, falls) = (lefts.scratch(cuts)?, rights.scratch(cuts)?, falls.scratch(cuts)?);
        falls.fill(0.0);
        for output in &self.outputs {
            let mut sweeper = Sweeper { output, links, needs_values };
            if zeros == 0 {
                sweeper.take_out_of_all(entries.iter(), rights.iter_mut());
                sweeper.take_out_of_all(entries.iter().rev(), lefts.iter_mut().rev());
            } else {
                // The side with the zeros is what the entries leave, and the other has nothing else.
                let (below, above) = entries.split_at(gap);
                sweeper.take_out_of_all(below.iter(), rights[..gap].iter_mut());
                sweeper.take_out_of_own(below.iter().rev(), lefts[..gap].iter_mut().rev(), ranks)?;
                sweeper.take_out_of_all(above.iter().rev(), lefts[gap..].iter_mut().rev());
                sweeper.take_out_of_own(above.iter(), rights[gap..].iter_mut(), ranks)?;
            }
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
        let cut = move |place: usize| place - if place <= gap { 1 } else { zeros.max(1) };
        Ok(move |place| (falls[cut(place)] * self.scale).max(NO_GAIN))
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
}

#[inline(always)]
fn neighbours(rank: usize) -> [u32; 2] {
    [(rank as u32).saturating_sub(1), rank as u32 + 1]
}

/// Sweeps one output, and leaves the links as it found them.
struct Sweeper<'a> {
    output: &'a RankedOutput,
    links: &'a mut [[u32; 2]],
    needs_values: bool,
}

impl Sweeper<'_> {
    /// Takes entries out of all the node's rows, and writes what is left after each. Some row must stay.
    fn take_out_of_all<'e>(
        &mut self,
        entries: impl ExactSizeIterator<Item = &'e Entry> + Clone,
        sides: impl Iterator<Item = &'e mut Side>,
    ) {
        let (ranks, rows) = (&self.output.ranks, self.output.ranks.len());
        self.take_out(self.output.whole, entries.clone().zip(sides));
        if 4 * entries.len() > rows {
            return self.mend(0..rows + 2);
        }
        entries
            .map(|&entry| ranks[entry::row(entry)] as usize)
            .for_each(|rank| self.mend(rank - 1..rank + 2));
    }

    /// Writes the side that has just these entries, and then what is left after each is taken out. `ranks` is room.
    fn take_out_of_own<'e>(
        &mut self,
        entries: impl Iterator<Item = &'e Entry> + Clone,
        mut sides: impl Iterator<Item = &'e mut Side>,
        ranks: &mut Vec<u32>,
    ) -> Result<()> {
        let (output, Some(whole)) = (self.output, sides.next()) else { return Ok(()) };
        ranks.clear();
        let ends = [0, output.ranks.len() as u32 + 1];
        ranks.try_extend(entries.clone().map(|&entry| output.ranks[entry::row(entry)]).chain(ends))?;
        ranks.sort_unstable();
        let mut cursor = Cursor { rank: ranks[1] as usize, ..Cursor::default() };
        for pair in ranks.windows(2) {
            let (y, weight) = output.points[pair[1] as usize];
            (self.links[pair[0] as usize][1], self.links[pair[1] as usize][0]) = (pair[1], pair[0]);
            (cursor.weight, cursor.sum) = (cursor.weight + weight, cursor.sum + y * weight);
        }
        *whole = self.settled(&mut cursor);
        self.take_out(cursor, entries.zip(sides));
        ranks.iter().for_each(|&rank| self.links[rank as usize] = neighbours(rank as usize));
        Ok(())
    }

    #[inline(always)]
    fn take_out<'e>(&mut self, mut cursor: Cursor, steps: impl Iterator<Item = (&'e Entry, &'e mut Side)>) {
        for (&entry, side) in steps {
            let rank = self.output.ranks[entry::row(entry)] as usize;
            let ((y, weight), [before, after]) = (self.output.points[rank], self.links[rank]);
            self.links[before as usize][1] = after;
            self.links[after as usize][0] = before;
            (cursor.weight, cursor.sum) = (cursor.weight - weight, cursor.sum - y * weight);
            cursor.add_below((y, weight), -f64::from(u8::from(rank < cursor.rank)));
            if rank == cursor.rank {
                cursor.rank = after as usize;
            }
            *side = self.settled(&mut cursor);
        }
    }

    /// Moves the cursor to the quantile of the rows that are linked, and measures them.
    #[inline(always)]
    fn settled(&self, cursor: &mut Cursor) -> Side {
        let (RankedOutput { loss, points, .. }, links) = (self.output, &*self.links);
        let [least, most] = loss.goal(cursor.weight);
        cursor.settle(least, points, |rank, side| links[rank][side] as usize);
        let (mut value, own) = points[cursor.rank];
        let loss = cursor.loss(loss.level, value);
        if self.needs_values && cursor.weight_below + own <= most && cursor.weight_below + own < cursor.weight
        {
            value = value.midpoint(points[links[cursor.rank][1] as usize].0);
        }
        Side { loss, weight: cursor.weight, value }
    }

    #[inline(always)]
    fn mend(&mut self, ranks: Range<usize>) {
        self.links[ranks.clone()].iter_mut().zip(ranks).for_each(|(link, rank)| *link = neighbours(rank));
    }
}
