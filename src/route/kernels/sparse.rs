//! Walks sparse rows in step. Each row first notes where it stores the columns that the tree tests.

use std::cell::Cell;
use std::hint::select_unpredictable;

use fearless_simd::Level;

use super::hops::Hops;
use super::walkers::{GROUP, Walkers};
use crate::data::Value;
use crate::data::compressed::{Compressed, Index, span, with_arrays};
use crate::error::Result;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, TryVec};
use crate::tree::Tree;

/// Numbers the columns that a tree tests, from 1. All the others share slot 0.
#[derive(Clone, Debug)]
pub(in crate::route) struct Slots {
    /// Each is below `count`.
    by_column: Vec<u32>,
    count: usize,
}

impl Slots {
    pub fn new(tested: &[usize], columns: usize) -> Result<Self> {
        let mut by_column = memory::zeroed(columns)?;
        tested.iter().zip(1..).for_each(|(&column, slot)| by_column[column] = slot);
        Ok(Self { by_column, count: tested.len() + 1 })
    }

    /// Writes the node where each row ends, starting at row `first`, or returns false on finding an infinite cell. The
    /// `steps` are the mean and the most that a row needs.
    pub fn route(
        &self,
        level: Level,
        (tree, hops, steps): (&Tree, &Hops, [usize; 2]),
        x: &Compressed,
        first: usize,
        ends: &mut [u32],
        scratch: &mut Vec<u64>,
    ) -> Result<bool> {
        if x.width <= MAX_SCREENED_COLUMNS && x.infinite_cell(first..first + ends.len()).is_some() {
            return Ok(false);
        }
        let places = scratch.scratch((self.count * ends.len().min(GROUP)).div_ceil(2))?;
        let (places, met_infinity) = (bytemuck::cast_slice_mut(places), Cell::new(false));
        with_arrays!(x, offsets, indices, values => for (first, ends) in (first..).step_by(GROUP).zip(ends.chunks_mut(GROUP)) {
            let mut rows = [Row::EMPTY; GROUP];
            let spans = (first..first + ends.len()).map(|row| span(offsets, row));
            for ((row, span), places) in rows.iter_mut().zip(spans).zip(places.chunks_exact_mut(self.count)) {
                *row = self.note(&indices[span.clone()], &values[span], places);
            }
            Walkers::walk(level, ends, steps, #[inline(always)] |node, row| {
                hops.step(tree, node, #[inline(always)] |column| {
                    let value = rows[row % GROUP].cell(column, self.by_column[column]);
                    // A leaf's hop reads a cell that no split does.
                    if value.is_infinite() && !tree.is_leaf(node as usize) {
                        met_infinity.set(true);
                    }
                    value
                })
            });
        });
        Ok(!met_infinity.get())
    }

    #[inline(always)]
    fn note<'a, I: Index, T>(
        &self,
        indices: &'a [I],
        values: &'a [T],
        places: &'a mut [u32],
    ) -> Row<'a, I, T> {
        assert_eq!(places.len(), self.count);
        for (index, place) in indices.iter().zip(0..) {
            // SAFETY: each slot is below `count`, which is the length of `places`.
            unsafe { *places.get_unchecked_mut(self.by_column[index.get()] as usize) = place };
        }
        Row { indices, values, places }
    }
}

#[derive(Clone, Copy)]
struct Row<'a, I, T> {
    indices: &'a [I],
    values: &'a [T],
    /// By slot, the place of its cell. Where the row has none, it is whatever was there before, so nothing is cleared.
    places: &'a [u32],
}

impl<I: Index, T: Value> Row<'_, I, T> {
    const EMPTY: Self = Self { indices: &[], values: &[], places: &[] };

    #[inline(always)]
    fn cell(&self, column: usize, slot: u32) -> f64 {
        let Some(last) = self.indices.len().checked_sub(1) else { return 0.0 };
        let place = last.min(self.places[slot as usize] as usize);
        let value: f64 = self.values[place].into();
        f64::from_bits(select_unpredictable(self.indices[place].get() == column, value.to_bits(), 0))
    }
}
