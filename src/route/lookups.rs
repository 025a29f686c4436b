//! Splits on small category codes, and on ID3's intervals, as tables, so that a step needs no branch.

use std::hint::select_unpredictable;

use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::tree::{Test, Tree};

/// A table may have this many places for each branch or listed code, and [`SPARE_PLACES`] more.
const PLACES_PER_CODE: usize = 4;
const SPARE_PLACES: usize = 64;

/// A node's table has a place for each code below `len`, then one for any other value, then one for a missing value.
/// For intervals, a value's code is the number of the column's bounds that lie below it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Table {
    start: u32,
    len: u32,
    column: u32,
    /// Where the column's bounds start; 0 for categories.
    bounds: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lookups {
    /// By node. Those with no table share the first, which goes nowhere.
    tables: Vec<Table>,
    /// How far the child is from its parent; 0 where the row stops.
    distances: Vec<u32>,
    /// Each column's rising bounds, padded with infinity to `bounds_len`, a power of two. Empty with no intervals.
    bounds: Vec<f64>,
    bounds_len: usize,
    /// Whether every split that is not a threshold has a table.
    pub is_complete: bool,
}

impl Lookups {
    pub fn new(tree: &Tree) -> Result<Self> {
        let tables = memory::filled(tree.node_count(), Table::default())?;
        let mut all = Self { tables, distances: memory::filled(2, 0)?, is_complete: true, ..Self::default() };
        let bounded_columns = all.gather_bounds(tree)?;
        for node in 0..tree.node_count() {
            let Some(split) = tree.split(node) else { continue };
            let (start, first_child) = (all.distances.len(), tree.children(node).start);
            let distance =
                |value| split.branch(value).map_or(0, |branch| (first_child + branch - node) as u32);
            let (distances, mut bounds) = (&mut all.distances, 0);
            let sets = match split.test {
                Test::Threshold(_) | Test::Present => continue,
                Test::Categories(codes) => [codes, &[]],
                Test::Subsets { left, right, .. } => [left, right],
                Test::Intervals(_) => [&[][..]; 2],
            };
            let codes = sets[0].iter().chain(sets[1]);
            let room = PLACES_PER_CODE * (sets[0].len() + sets[1].len()) + SPARE_PLACES;
            if start + room + 2 > u32::MAX as usize
                || !codes.clone().all(|code| (0.0..room as f64).contains(code))
            {
                all.is_complete = false;
                continue;
            }
            if let Test::Intervals(intervals) = split.test {
                let Ok(index) = bounded_columns.binary_search(&split.column) else {
                    all.is_complete = false;
                    continue;
                };
                bounds = (index + 1) * all.bounds_len;
                let mut branch = 0;
                // Each bound stands for the values from the one before up to it.
                for &bound in &all.bounds[bounds..bounds + all.bounds_len] {
                    branch += intervals[branch..].iter().take_while(|[_, upper]| *upper < bound).count();
                    let is_inside = intervals.get(branch).is_some_and(|[lower, _]| *lower < bound);
                    distances.try_push(if is_inside { (first_child + branch - node) as u32 } else { 0 })?;
                    if bound == f64::INFINITY {
                        break;
                    }
                }
                distances.try_push(0)?;
            } else {
                let len = codes.clone().fold(0, |len, &code| len.max(code as usize + 1));
                distances.try_resize(start + len + 1, distance(-1.0))?;
                codes.for_each(|&code| distances[start + code as usize] = distance(code));
            }
            let len = (distances.len() - start - 1) as u32;
            distances.try_push(distance(f64::NAN))?;
            all.tables[node] =
                Table { start: start as u32, len, column: split.column as u32, bounds: bounds as u32 };
        }
        Ok(all)
    }

    /// Fills `bounds` for the columns that have few enough, after a blank stretch, and returns those columns.
    fn gather_bounds(&mut self, tree: &Tree) -> Result<Vec<usize>> {
        let mut by_column: Vec<Vec<f64>> = Vec::new();
        for split in (0..tree.node_count()).filter_map(|node| tree.split(node)) {
            let Test::Intervals(intervals) = split.test else { continue };
            by_column.try_resize(by_column.len().max(split.column + 1), Vec::new())?;
            let known = &mut by_column[split.column];
            for &bound in intervals.as_flattened().iter().filter(|bound| bound.is_finite()) {
                let place = known.partition_point(|&other| other < bound);
                if known.len() < SPARE_PLACES && known.get(place) != Some(&bound) {
                    known.try_reserve(1)?;
                    known.insert(place, bound);
                }
            }
        }
        let columns = memory::collect(
            (0..by_column.len()).filter(|&column| (1..SPARE_PLACES).contains(&by_column[column].len())),
        )?;
        self.bounds_len = columns
            .iter()
            .map(|&column| (by_column[column].len() + 1).next_power_of_two())
            .max()
            .unwrap_or(0);
        self.bounds = memory::filled((columns.len() + 1) * self.bounds_len, f64::INFINITY)?;
        for (index, known) in columns.iter().map(|&column| &by_column[column]).enumerate() {
            self.bounds[(index + 1) * self.bounds_len..][..known.len()].copy_from_slice(known);
        }
        Ok(columns)
    }

    /// How many nodes on the row's child is; 0 if the node has no table or the row stops.
    #[inline(always)]
    pub fn advance(&self, node: usize, cell: impl FnOnce(usize) -> f64) -> u32 {
        let Table { start, len, column, bounds } = self.tables[node];
        let value = cell(column as usize);
        let (mut code, mut is_listed) = (value as i32 as u32, f64::from(value as i32) == value);
        if self.bounds_len > 0 {
            let (known, mut below, mut step) =
                (&self.bounds[bounds as usize..][..self.bounds_len], 0, self.bounds_len / 2);
            while step > 0 {
                below = select_unpredictable(known[below + step - 1] < value, below + step, below);
                step /= 2;
            }
            (code, is_listed) =
                select_unpredictable(bounds > 0, (below as u32, !value.is_nan()), (code, is_listed));
        }
        let other = len + u32::from(value.is_nan());
        self.distances[(start + select_unpredictable(is_listed & (code < len), code, other)) as usize]
    }
}
