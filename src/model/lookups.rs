//! Splits on small category codes as tables, so that a step needs no search and no branch.

use super::{Test, Tree};
use crate::Result;
use crate::memory::{self, TryVec};

/// A table may have this many places for each code in its split, and [`SPARE_PLACES`] more.
const PLACES_PER_CODE: usize = 4;
const SPARE_PLACES: usize = 64;

/// A node's table has a place for each code below `len`, then one for any other value, then one for a missing value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Table {
    start: usize,
    len: u32,
    column: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lookups {
    /// By node. Those with no table share the first, which goes nowhere.
    tables: Vec<Table>,
    /// How far the child is from its parent; 0 where the row stops.
    distances: Vec<u32>,
    /// Whether every split that is not a threshold has a table.
    pub is_complete: bool,
}

impl Lookups {
    pub fn new(tree: &Tree) -> Result<Self> {
        let (mut tables, mut distances) =
            (memory::filled(tree.node_count(), Table::default())?, memory::filled(2, 0)?);
        let mut is_complete = true;
        for (node, table) in tables.iter_mut().enumerate() {
            let Some(split) = tree.split(node) else { continue };
            let sets = match split.test {
                Test::Threshold(_) | Test::Present => continue,
                Test::Categories(codes) => [codes, &[]],
                Test::Subsets { left, right, .. } => [left, right],
                Test::Intervals(_) => [&[-1.0][..], &[]],
            };
            let codes = sets[0].iter().chain(sets[1]);
            let room = PLACES_PER_CODE * (sets[0].len() + sets[1].len()) + SPARE_PLACES;
            if !codes.clone().all(|code| (0.0..room as f64).contains(code)) {
                is_complete = false;
                continue;
            }
            let len = codes.clone().fold(0, |len, &code| len.max(code as usize + 1));
            let (start, first_child) = (distances.len(), tree.children(node).start);
            let distance =
                |value| split.branch(value).map_or(0, |branch| (first_child + branch - node) as u32);
            distances.try_resize(start + len + 1, distance(-1.0))?;
            distances.try_push(distance(f64::NAN))?;
            codes.for_each(|&code| distances[start + code as usize] = distance(code));
            *table = Table { start, len: len as u32, column: split.column as u32 };
        }
        Ok(Self { tables, distances, is_complete })
    }

    /// How many nodes on the row's child is; 0 if the node has no table or the row stops.
    #[inline(always)]
    pub fn advance(&self, node: usize, cell: impl FnOnce(usize) -> f64) -> u32 {
        let Table { start, len, column } = self.tables[node];
        let value = cell(column as usize);
        let (code, other) = (value as i32, len + u32::from(value.is_nan()));
        let is_listed = (f64::from(code) == value) & ((code as u32) < len);
        self.distances[start + std::hint::select_unpredictable(is_listed, code as u32, other) as usize]
    }
}
