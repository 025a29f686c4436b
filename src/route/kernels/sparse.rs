//! Walks sparse rows in step. A few at a time are spread over a tile that has just the columns that the tree tests.

use std::cell::Cell;

use fearless_simd::{Level, dispatch};

use super::hops::{Hop, Hops};
use super::walkers::{GROUP, Walkers};
use crate::data::Value;
use crate::data::compressed::{Compressed, Index, span, with_arrays};
use crate::error::Result;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, TryVec};
use crate::tree::Tree;

/// A tile stays in the first-level cache if it can.
const TILE_BYTES: usize = 16 << 10;
/// Filling this many bytes with zeros takes as long as clearing one cell.
const BYTES_PER_CLEAR: usize = 48;

/// A tree whose tested columns are numbered from 1, as slots of a tile's row. All the others share slot 0.
#[derive(Clone, Debug)]
pub(in crate::route) struct Slots {
    /// Each is below `count`.
    by_column: Vec<u32>,
    count: usize,
    /// Each reads a slot, and leads to another of them whatever the value.
    hops: Vec<Hop>,
}

/// The tree, its hops, and the mean and the most steps that a row needs.
type Way<'a> = (&'a Tree, &'a Hops, [usize; 2]);

impl Slots {
    pub fn new(hops: &Hops, tested: &[usize]) -> Result<Self> {
        let mut by_column = memory::zeroed(hops.columns())?;
        tested.iter().zip(1..).for_each(|(&column, slot)| by_column[column] = slot);
        let by_slot = |&hop: &Hop| Hop { column: by_column[hop.column as usize], ..hop };
        let hops = memory::collect(hops.parts().0.iter().map(by_slot))?;
        Ok(Self { by_column, count: tested.len() + 1, hops })
    }

    /// Writes the node where each row ends, starting at row `first`, or returns false on finding an infinite cell.
    /// `scratch` is all 0, before and after.
    pub fn route(
        &self,
        level: Level,
        way: Way,
        x: &Compressed,
        first: usize,
        ends: &mut [u32],
        scratch: &mut Vec<u64>,
    ) -> Result<bool> {
        with_arrays!(x, offsets, indices, values => {
            let row_bytes = self.count * if x.is_single() { size_of::<f32>() } else { size_of::<f64>() };
            let rows = (TILE_BYTES / row_bytes / GROUP * GROUP).max(GROUP).min(ends.len());
            let tile = bytemuck::cast_slice_mut(scratch.scratch((rows * row_bytes).div_ceil(size_of::<u64>()))?);
            Ok((first..).step_by(rows).zip(ends.chunks_mut(rows)).all(|(first, ends)| {
                let (offsets, tile) = (&offsets[first..=first + ends.len()], &mut tile[..ends.len() * self.count]);
                self.route_tile(level, way, (offsets, indices, values), tile, ends)
            }))
        })
    }

    /// The `offsets` are those of the rows of `ends`.
    fn route_tile<I: Index, T: Value>(
        &self,
        level: Level,
        way: Way,
        (offsets, indices, values): (&[I], &[I], &[T]),
        tile: &mut [T],
        ends: &mut [u32],
    ) -> bool {
        let own = &values[offsets[0].get()..offsets[ends.len()].get()];
        let is_finite = dispatch!(level, _ => own.iter().fold(0u32, |any, value| any | u32::from(!value.is_finite())) == 0);
        if !is_finite
            && self.by_column.len() <= MAX_SCREENED_COLUMNS
            && own.iter().any(|value| value.is_infinite())
        {
            return false;
        }
        self.spread((offsets, indices, values), tile, |value| value);
        let is_routed = self.walk(level, way, tile, is_finite, ends);
        if size_of_val(tile) < BYTES_PER_CLEAR * own.len() {
            tile.fill(T::default());
        } else {
            self.spread((offsets, indices, values), tile, |_| T::default());
        }
        is_routed
    }

    /// Writes what `cell` makes of each stored value in its row's slot.
    #[inline(always)]
    fn spread<I: Index, T: Value>(
        &self,
        (offsets, indices, values): (&[I], &[I], &[T]),
        tile: &mut [T],
        cell: impl Fn(T) -> T,
    ) {
        let by_column = &self.by_column[..];
        for (row, slots) in tile.chunks_exact_mut(self.count).enumerate() {
            let mut put = |(index, &value): (&I, &T)| {
                // SAFETY: each slot is below `count`, which is the length of `slots`.
                unsafe { *slots.get_unchecked_mut(by_column[index.get()] as usize) = cell(value) };
            };
            let (indices, values) =
                (indices[span(offsets, row)].as_chunks::<4>(), values[span(offsets, row)].as_chunks::<4>());
            indices
                .0
                .iter()
                .zip(values.0)
                .for_each(|(indices, values)| indices.iter().zip(values).for_each(&mut put));
            indices.1.iter().zip(values.1).for_each(put);
        }
    }

    /// Returns false if a row meets an infinite cell.
    fn walk<T: Value>(
        &self,
        level: Level,
        (tree, hops, steps): Way,
        tile: &[T],
        is_finite: bool,
        ends: &mut [u32],
    ) -> bool {
        let (by_slot, count) = (&self.hops[..], self.count);
        assert_eq!(tile.len(), ends.len() * count);
        if is_finite && hops.is_complete() {
            // SAFETY: the walk passes rows below `ends.len()`, each of which has `count` slots. It starts at the root, and
            // each hop reads a slot and leads to a hop.
            Walkers::walk(level, ends, steps, move |node, row| unsafe {
                let hop = by_slot.get_unchecked(node as usize);
                let value: f64 = (*tile.get_unchecked(row * count + hop.column as usize)).into();
                hop.child + u32::from(value > hop.threshold)
            });
            return true;
        }
        let met_infinity = Cell::new(false);
        Walkers::walk(level, ends, steps, |node, row| {
            hops.step(tree, node, |column| {
                let value = tile[row * count + self.by_column[column] as usize];
                // A leaf's hop reads a cell that no split does.
                if value.is_infinite() && !tree.is_leaf(node as usize) {
                    met_infinity.set(true);
                }
                value.into()
            })
        });
        !met_infinity.get()
    }
}
