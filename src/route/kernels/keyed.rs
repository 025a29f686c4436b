//! A tree of any splits as one rule with no branches, for rows that are first copied into [keys](super::keys).
//!
//! A step goes to the node's base, plus 1 if the key is above its bound, plus the key's entry if the tree has
//! [tables](super::tables). So a split on categories has a bound that no key passes.

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};

use super::keys::{Found, Key, convert};
use super::tables::Tables;
use super::walkers::{BLOCK, GROUP, Reached, Walkers};
use crate::error::Result;
use crate::kernels::prefetch::prefetch;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, TryVec};
use crate::tree::{Split, Test, Tree};

/// The most rows of one lane.
const LANE_ROWS: usize = BLOCK / GROUP;
/// The room for the keys of one lane's rows, which keeps all the lanes in the nearest cache.
const LANE_KEYS: usize = 4 * MAX_SCREENED_COLUMNS;
/// The steps between lanes, and between sources. A power of two would put them all in the same few sets of the cache.
const LANE_STRIDE: usize = LANE_KEYS + 16;
const SOURCE_STRIDE: usize = BLOCK + 16;

/// How a block's keys lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::route) enum Layout {
    /// As the cells of whole rows do. The table has at most [`MAX_SCREENED_COLUMNS`], and the tree no intervals.
    Rows,
    /// Source after source.
    Columns,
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
pub(in crate::route) struct KeyedTree<K: Key> {
    layout: Layout,
    columns: usize,
    /// The mean and the most steps that a row needs.
    steps: [usize; 2],
    /// By node: its base and its bound.
    sums: Vec<K::Sum>,
    /// By node: from where a row's keys start to the one that it reads.
    offsets: Vec<u32>,
    /// By node: 1 where a missing value goes to the second child.
    missing: Vec<u8>,
    tables: Option<Tables>,
    sources: Vec<Source>,
    /// For each of a lane's keys, whether it is a code; empty if none is, or if they lie by columns.
    are_codes: Vec<K>,
}

/// Evaluates the expression with a closure from a node and the start of a row's keys to the next node, compiled for each
/// way to take a step.
///
/// # Safety
/// Walks must start at the root, and `keys` must reach from each row's start to every node's offset. `new` saw to it that
/// a step leads to a node: a key passes a bound, or has an entry, only where there is a child for it.
macro_rules! with_step {
    ($tree:expr, $keys:expr, $found:expr, $step:ident => $body:expr) => {{
        let (sums, offsets, missing, keys) =
            (&$tree.sums[..], &$tree.offsets[..], &$tree.missing[..], &*$keys);
        let key =
            |node: usize, row: usize| *keys.as_ptr().add(row).add(*offsets.get_unchecked(node) as usize);
        let next = |node: usize, row, missing| key(node, row).next(*sums.get_unchecked(node), missing);
        match &$tree.tables {
            None if $found == Found::Nothing => {
                let $step = |node, row| next(node, row, 0);
                $body
            }
            None => {
                let $step = |node: usize, row| next(node, row, *missing.get_unchecked(node));
                $body
            }
            Some(tables) if tables.are_bits => {
                let $step =
                    |node, row| next(node, row, 0) + tables.entry::<true>(node, key(node, row).into());
                $body
            }
            Some(tables) => {
                let $step =
                    |node, row| next(node, row, 0) + tables.entry::<false>(node, key(node, row).into());
                $body
            }
        }
    }};
}

impl<K: Key> KeyedTree<K> {
    pub fn new(tree: &Tree, columns: usize, steps: [usize; 2], layout: Layout) -> Result<Self> {
        let (sources, nodes) = (sources(tree, columns)?, tree.node_count());
        let has = |reading| sources.iter().any(|source| source.reading == reading);
        assert!(layout == Layout::Columns || columns <= MAX_SCREENED_COLUMNS && !has(Reading::Interval));
        let mut tables =
            (has(Reading::Code) || has(Reading::Interval)).then(|| Tables::new(tree)).transpose()?;
        let mut first_sources = memory::zeroed::<u32>(columns)?;
        sources
            .iter()
            .zip(0..sources.len() as u32)
            .rev()
            .for_each(|(source, place)| first_sources[source.column] = place);
        let (mut sums, mut offsets, mut missing) =
            (memory::with_capacity(nodes)?, memory::zeroed(nodes)?, memory::zeroed(nodes)?);
        for node in 0..nodes {
            let (mut base, mut bound, mut intervals) = (node, K::MAX, &[][..]);
            if let Some(split) = tree.split(node) {
                let children = tree.children(node);
                assert!(node < children.start && children.end <= nodes && split.missing < children.len());
                let first = first_sources[split.column] as usize;
                let source = first + usize::from(sources[first].reading < reading(split));
                bound = match split.test {
                    Test::Threshold(threshold) => K::at_most(threshold),
                    Test::Present if tables.is_none() => K::at_most(f64::INFINITY),
                    _ => K::MAX,
                };
                offsets[node] =
                    if layout == Layout::Rows { split.column } else { source * SOURCE_STRIDE } as u32;
                (base, missing[node], intervals) =
                    (children.start, u8::from(split.missing > 0), &sources[source].bounds);
            }
            if let Some(tables) = &mut tables {
                base = tables.push(tree, intervals)?;
            }
            sums.push(K::sum(base, bound));
        }
        let is_code = |key: usize| {
            sources
                .get(first_sources[key % columns] as usize)
                .is_some_and(|source| (source.column, source.reading) == (key % columns, Reading::Code))
        };
        let keys = 0..if layout == Layout::Rows && has(Reading::Code) { LANE_KEYS } else { 0 };
        let are_codes = memory::collect(keys.map(|key| K::from(is_code(key).into())))?;
        Ok(Self { layout, columns, steps, sums, offsets, missing, tables, sources, are_codes })
    }

    fn reach(&self) -> Reached {
        if self.tables.as_ref().is_none_or(|tables| tables.is_complete) {
            Reached::Ends
        } else {
            Reached::PartWay
        }
    }

    /// Writes the node that each row comes to. A row's cells lie together.
    pub fn route_rows(
        &self,
        level: Level,
        x: ArrayView2<K::Cell>,
        ends: &mut [u32],
        room: &mut Vec<u64>,
    ) -> Result<Reached> {
        assert!(self.layout == Layout::Rows && x.dim() == (ends.len(), self.columns));
        let (keys, columns) = (keys_in::<K>(room, GROUP * LANE_STRIDE)?, self.columns);
        let most_groups = 1 << (LANE_KEYS / columns).min(LANE_ROWS).ilog2();
        for (x, ends) in
            x.axis_chunks_iter(Axis(0), most_groups * GROUP).zip(ends.chunks_mut(most_groups * GROUP))
        {
            // Each lane has a stretch of rows, so that the step from lane to lane is a constant.
            let (groups, mut found) = (ends.len().div_ceil(GROUP), Found::Nothing);
            dispatch!(level, _ => match x.as_slice() {
                Some(cells) => {
                    for (cells, keys) in cells.chunks(groups * columns).zip(keys.chunks_exact_mut(LANE_STRIDE)) {
                        found = found.max(self.convert_rows(cells, keys));
                    }
                }
                None => {
                    for (row, cells) in x.rows().into_iter().enumerate() {
                        let keys = &mut keys[row / groups * LANE_STRIDE + row % groups * columns..];
                        found = found.max(self.convert_rows(cells.as_slice().unwrap_or_default(), keys));
                    }
                }
            });
            if found == Found::Infinity {
                return Ok(Reached::Infinity);
            }
            let (mut padded, next) = ([0; BLOCK], x.as_ptr().wrapping_add(x.len()));
            let place =
                |group, lane| [lane * LANE_ROWS + group % LANE_ROWS, lane * LANE_STRIDE + group * columns];
            let before = |group| prefetch(next.wrapping_add(group * GROUP * columns), GROUP * columns);
            // SAFETY: a lane has room for the keys of `groups` rows, and an offset is a column.
            unsafe {
                with_step!(self, keys, found, step => Walkers::walk_groups(level, groups, &mut padded, self.steps, place, before, step))
            };
            if groups == LANE_ROWS {
                ends.copy_from_slice(&padded[..ends.len()]);
            } else {
                let lanes = ends.chunks_mut(groups).zip(padded.as_chunks::<LANE_ROWS>().0);
                lanes.for_each(|(ends, own)| ends.iter_mut().zip(own).for_each(|(end, &node)| *end = node));
            }
        }
        Ok(self.reach())
    }

    #[inline(always)]
    fn convert_rows(&self, cells: &[K::Cell], keys: &mut [K]) -> Found {
        let Some(are_codes) = self.are_codes.get(..cells.len()) else {
            return convert(cells, keys, |_, cell| K::of_number(cell));
        };
        convert(cells, keys, |place, cell| {
            if are_codes[place] == K::from(0) { K::of_number(cell) } else { K::of_code(cell) }
        })
    }

    /// Writes the node that each of at most [`BLOCK`] rows comes to. `cells_of` gives a tested column's cells, or writes
    /// them in the room that it is lent. `before` is called as each group of rows starts.
    pub fn route_columns<'x>(
        &self,
        level: Level,
        cells_of: impl Fn(usize, &mut [K::Cell]) -> Option<&'x [K::Cell]>,
        before: impl Fn(usize),
        ends: &mut [u32],
        room: &mut Vec<u64>,
    ) -> Result<Reached> {
        assert!(self.layout == Layout::Columns);
        let (keys, mut found) =
            (keys_in::<K>(room, self.sources.len().max(1) * SOURCE_STRIDE)?, Found::Nothing);
        let copy = &mut [K::Cell::default(); BLOCK][..ends.len()];
        for (Source { column, reading, bounds }, keys) in
            self.sources.iter().zip(keys.chunks_exact_mut(SOURCE_STRIDE))
        {
            let cells = cells_of(*column, copy).unwrap_or(copy);
            let interval = |cell: K::Cell| 1 + bounds.partition_point(|&bound| bound < cell.into()) as u32;
            found = found.max(dispatch!(level, _ => match reading {
                Reading::Number => convert(cells, keys, |_, cell| K::of_number(cell)),
                Reading::Code => convert(cells, keys, |_, cell| K::of_code(cell)),
                Reading::Interval => convert(cells, keys, |_, cell| interval(cell).into()),
            }));
        }
        // SAFETY: rows are below `BLOCK`, and an offset is where one of the sources starts.
        unsafe {
            with_step!(self, keys, found, step => Walkers::walk_rows(level, ends, self.steps, before, step))
        };
        Ok(if found == Found::Infinity { Reached::Infinity } else { self.reach() })
    }
}

fn keys_in<K: Key>(room: &mut Vec<u64>, count: usize) -> Result<&mut [K]> {
    Ok(bytemuck::cast_slice_mut(room.scratch((count * size_of::<K>()).div_ceil(size_of::<u64>()))?))
}

/// A split of missing against present values does with any.
fn reading(split: Split) -> Reading {
    match split.test {
        Test::Threshold(_) | Test::Present => Reading::Number,
        Test::Categories(_) | Test::Subsets { .. } => Reading::Code,
        Test::Intervals(_) => Reading::Interval,
    }
}

/// By column and then by reading.
fn sources(tree: &Tree, columns: usize) -> Result<Vec<Source>> {
    let (mut is_read, mut bounds) = (memory::zeroed::<[bool; 3]>(columns)?, Vec::new());
    for split in (0..tree.node_count()).filter_map(|node| tree.split(node)) {
        is_read[split.column][reading(split) as usize] = true;
        if let Test::Intervals(intervals) = split.test {
            let finite = intervals.as_flattened().iter().filter(|bound| bound.is_finite());
            bounds.try_extend(finite.map(|&bound| (split.column, bound)))?;
        }
    }
    bounds.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    bounds.dedup();
    let mut sources = Vec::new();
    for (column, [has_numbers, has_codes, has_intervals]) in is_read.into_iter().enumerate() {
        if has_numbers || has_codes {
            let reading = if has_codes { Reading::Code } else { Reading::Number };
            sources.try_push(Source { column, reading, bounds: Vec::new() })?;
        }
        if has_intervals {
            let own = bounds[bounds.partition_point(|bound| bound.0 < column)..]
                .iter()
                .take_while(|bound| bound.0 == column);
            sources.try_push(Source {
                column,
                reading: Reading::Interval,
                bounds: memory::collect(own.map(|bound| bound.1))?,
            })?;
        }
    }
    Ok(sources)
}
