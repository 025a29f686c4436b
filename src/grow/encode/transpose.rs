//! Copies the caller's matrix, whatever its strides, into one dense stretch for each column.
#![allow(unsafe_code)]

use ndarray::{ArrayView2, Axis};

use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{Result, Value};

/// Rows and columns that are copied together, so that both sides stay in cache.
const TILE_ROWS: usize = 128;
const TILE_COLUMNS: usize = 64;

/// Fills `columns` with the given rows of `x`, and returns whether none of them is infinite.
pub(super) fn gather<T: Value>(
    x: &ArrayView2<T>,
    rows: &[u32],
    columns: &mut [T],
    workers: &Workers,
) -> Result<bool> {
    let share = rows.len().div_ceil(workers.threads());
    let mut parts = memory::collect(rows.chunks(share).map(|rows| (rows, Vec::new())))?;
    for column in columns.chunks_exact_mut(rows.len()) {
        for (part, cells) in parts.iter_mut().zip(column.chunks_mut(share)) {
            part.1.try_push(cells)?;
        }
    }
    let finite = workers.map(parts, |(rows, mut columns)| {
        let mut is_finite = true;
        for (x, columns) in x.axis_chunks_iter(Axis(1), TILE_COLUMNS).zip(columns.chunks_mut(TILE_COLUMNS)) {
            workers.check()?;
            for (tile, rows) in rows.chunks(TILE_ROWS).enumerate() {
                assert!(rows.iter().fold(true, |inside, &row| inside & ((row as usize) < x.nrows())));
                for (source, cells) in x.axis_iter(Axis(1)).zip(columns.iter_mut()) {
                    let cells = &mut cells[tile * TILE_ROWS..][..rows.len()];
                    for (cell, &row) in cells.iter_mut().zip(rows) {
                        // SAFETY: the assertion above checked every row of this tile.
                        *cell = unsafe { *source.uget(row as usize) };
                    }
                    is_finite &= !cells.iter().fold(false, |any, cell| any | cell.is_infinite());
                }
            }
        }
        Ok(is_finite)
    })?;
    Ok(!finite.contains(&false))
}
