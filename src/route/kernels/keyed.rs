//! A tree of any splits as one rule with no branches, for rows that are first copied into keys.
//!
//! A key is a whole number, and 0 is a missing value. A number's key keeps its order, and that of a category or of an
//! interval counts from 1. A step then goes to `table[min(key, last)]`, or to the node after that if the key is above the
//! node's bound. So a threshold has a table of two places, and a split on categories a bound that no key passes.

use fearless_simd::{Level, dispatch};

use super::walkers::{BLOCK, Walkers};
use crate::data::Cells;
use crate::error::{Error, Result};
use crate::memory::{self, TryVec};
use crate::tree::{Split, Test, Tree};

/// A table may have this many places for each code or interval that its split lists, and [`SPARE_PLACES`] more.
const PLACES_PER_CODE: usize = 16;
const SPARE_PLACES: usize = 128;
/// The step between the keys of two sources. A power of two would put them all in the same few sets of the cache.
const STRIDE: usize = BLOCK + 8;

#[derive(Clone, Copy, Debug)]
struct Hop {
    bound: u64,
    /// Where its source's keys start.
    keys: u32,
    /// Where its table starts.
    table: u32,
    last: u32,
}

/// How a column's cells become keys. Each way that the tree reads a column is one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    Number,
    Code,
    Interval,
}

#[derive(Debug)]
struct Source {
    column: usize,
    reading: Reading,
    /// For intervals, the rising bounds of all the column's splits.
    bounds: Vec<f64>,
}

#[derive(Debug)]
pub(in crate::route) struct KeyedTree {
    hops: Vec<Hop>,
    tables: Vec<u32>,
    sources: Vec<Source>,
    /// Whether every split has a table. One that has none leads to itself, as a leaf does.
    is_complete: bool,
}

impl KeyedTree {
    pub fn new(tree: &Tree) -> Result<Self> {
        let sources = sources(tree)?;
        let (hops, tables) =
            (memory::with_capacity(tree.node_count())?, memory::with_capacity(2 * tree.node_count())?);
        let mut keyed = Self { hops, tables, sources, is_complete: true };
        for node in 0..tree.node_count() {
            let start = keyed.tables.len();
            let mut hop = Hop {
                bound: u64::MAX,
                keys: 0,
                table: u32::try_from(start).map_err(|_| Error::OutOfMemory)?,
                last: 0,
            };
            if let Some(split) = tree.split(node) {
                assert!(tree.children(node).end <= tree.node_count() && split.missing < split.branches());
                let source =
                    keyed.sources.partition_point(|source| (source.column, source.reading) < reading(split));
                hop.keys = (source * STRIDE) as u32;
                hop.bound = if let Test::Threshold(threshold) = split.test {
                    number_key(threshold)
                } else {
                    u64::MAX
                };
                let child = |value| {
                    split.branch(value).map_or(node, |branch| tree.children(node).start + branch) as u32
                };
                fill_table(&mut keyed.tables, split.test, &keyed.sources[source].bounds, child)?;
                keyed.is_complete &= keyed.tables.len() > start;
            }
            keyed.tables.try_resize(keyed.tables.len().max(start + 1), node as u32)?;
            keyed.hops.push(Hop { last: (keyed.tables.len() - start - 1) as u32, ..hop });
        }
        Ok(keyed)
    }

    /// Writes the node where each of at most [`BLOCK`] rows of `x` ends, from row `first` on, or returns false on finding
    /// an infinite cell. `steps` are the mean and the most that a row needs.
    pub fn route(
        &self,
        level: Level,
        (tree, steps): (&Tree, [usize; 2]),
        x: &Cells,
        first: usize,
        ends: &mut [u32],
        room: &mut Vec<u64>,
    ) -> Result<bool> {
        assert!(ends.len() <= BLOCK);
        let keys = room.scratch(self.sources.len().max(1) * STRIDE)?;
        if !self
            .sources
            .iter()
            .zip(keys.chunks_exact_mut(STRIDE))
            .all(|(source, keys)| source.read(level, x, first, &mut keys[..ends.len()]))
        {
            return Ok(false);
        }
        let (keys, hops, tables) = (&*keys, &self.hops[..], &self.tables[..]);
        // SAFETY: the walk starts at the root, with rows below `BLOCK`. `new` gave each hop one of the sources and a table
        // of `last + 1` nodes, and a bound that a key can pass only to a split whose second child follows its first.
        Walkers::walk(level, ends, steps, |node, row| unsafe {
            let hop = hops.get_unchecked(node as usize);
            let key = *keys.get_unchecked(hop.keys as usize + row);
            *tables.get_unchecked(hop.table as usize + key.min(hop.last.into()) as usize)
                + u32::from(key > hop.bound)
        });
        for (row, end) in (first..).zip(ends).filter(|_| !self.is_complete) {
            while let Some(child) = tree.step(*end as usize, |column| x.get(row, column)) {
                *end = child as u32;
            }
        }
        Ok(true)
    }
}

impl Source {
    /// Writes the keys of the rows from `first` on, and returns whether no cell was infinite.
    fn read(&self, level: Level, x: &Cells, first: usize, keys: &mut [u64]) -> bool {
        x.read(self.column, first, bytemuck::cast_slice_mut(keys));
        dispatch!(level, _ => match self.reading {
            Reading::Number => convert(keys, number_key),
            Reading::Code => convert(keys, code_key),
            Reading::Interval => convert(keys, |value| interval_key(&self.bounds, value)),
        })
    }
}

fn reading(split: Split) -> (usize, Reading) {
    let reading = match split.test {
        Test::Threshold(_) | Test::Present => Reading::Number,
        Test::Categories(_) | Test::Subsets { .. } => Reading::Code,
        Test::Intervals(_) => Reading::Interval,
    };
    (split.column, reading)
}

fn sources(tree: &Tree) -> Result<Vec<Source>> {
    let splits = || (0..tree.node_count()).filter_map(|node| tree.split(node));
    let mut readings = memory::collect(splits().map(reading))?;
    readings.sort_unstable();
    readings.dedup();
    let mut sources = memory::collect(readings.iter().map(|&(column, reading)| Source {
        column,
        reading,
        bounds: Vec::new(),
    }))?;
    for split in splits() {
        let Test::Intervals(intervals) = split.test else { continue };
        let bounds = &mut sources[readings.partition_point(|&other| other < reading(split))].bounds;
        bounds.try_extend(intervals.as_flattened().iter().copied().filter(|bound| bound.is_finite()))?;
    }
    for Source { bounds, .. } in &mut sources {
        bounds.sort_unstable_by(f64::total_cmp);
        bounds.dedup();
        *bounds = memory::copied(bounds)?;
    }
    Ok(sources)
}

/// Appends the `child` of each key, unless that takes too much room.
fn fill_table(tables: &mut Vec<u32>, test: Test, bounds: &[f64], child: impl Fn(f64) -> u32) -> Result<()> {
    let room = |listed: usize| PLACES_PER_CODE * listed + SPARE_PLACES;
    let lists = match test {
        Test::Threshold(_) | Test::Present => {
            return tables.try_extend([f64::NAN, f64::NEG_INFINITY].map(child));
        }
        Test::Intervals(intervals) if bounds.len() > room(intervals.len()) => return Ok(()),
        // Each bound stands for the values from the one before up to it.
        Test::Intervals(_) => {
            return tables.try_extend(
                [f64::NAN].iter().chain(bounds).chain(&[f64::INFINITY]).map(|&value| child(value)),
            );
        }
        Test::Categories(codes) => [codes, &[]],
        Test::Subsets { left, right, .. } => [left, right],
    };
    let (codes, start) = (lists[0].iter().chain(lists[1]), tables.len());
    if codes.clone().all(|code| (0.0..room(lists[0].len() + lists[1].len()) as f64).contains(code)) {
        let last = codes.clone().fold(0, |last, &code| last.max(code as usize + 2));
        tables.try_resize(start + last + 1, child(-1.0))?;
        tables[start] = child(f64::NAN);
        codes.for_each(|&code| tables[start + code as usize + 1] = child(code));
    }
    Ok(())
}

/// Turns the bits of doubles into their keys, and returns whether none was infinite.
#[inline(always)]
fn convert(cells: &mut [u64], key: impl Fn(f64) -> u64) -> bool {
    let mut infinite = 0;
    for cell in cells {
        let value = f64::from_bits(*cell);
        infinite |= u64::from(value.abs() == f64::INFINITY);
        *cell = if value.is_nan() { 0 } else { key(value) };
    }
    infinite == 0
}

#[inline(always)]
fn number_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

/// What is no code has a key past every table.
#[inline(always)]
fn code_key(value: f64) -> u64 {
    // Adding 2⁵² leaves a small whole number in the low bits.
    const OFFSET: f64 = (1u64 << 52) as f64;
    let shifted = value + OFFSET;
    if shifted - OFFSET == value { (shifted.to_bits() ^ OFFSET.to_bits()).wrapping_add(1) } else { u64::MAX }
}

#[inline(always)]
fn interval_key(bounds: &[f64], value: f64) -> u64 {
    1 + bounds.partition_point(|&bound| bound < value) as u64
}
