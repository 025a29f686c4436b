//! Copies the caller's matrix, whatever its strides, into one dense stretch for each column.

use fearless_simd::{Level, dispatch, prelude::*, u32x8, u64x4};
use ndarray::{ArrayView2, Axis};

use crate::data::Value;
use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// Rows and columns that are copied together, so that both sides stay in cache.
const TILE_ROWS: usize = 128;
const TILE_COLUMNS: usize = 64;

/// Fills `columns` with the given rows of `x`, and returns whether none of them is infinite.
pub(crate) fn gather<T: Value>(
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
            for (first, rows) in (0..).step_by(TILE_ROWS).zip(rows.chunks(TILE_ROWS)) {
                workers.check()?;
                is_finite &= dispatch!(workers.level(), simd => copy_tile(simd, &x, rows, columns, first));
            }
        }
        Ok(is_finite)
    })?;
    Ok(!finite.contains(&false))
}

/// Copies `rows` of `x` into `columns`, from place `first` on.
#[inline(always)]
fn copy_tile<S: Simd, T: Value>(
    simd: S,
    x: &ArrayView2<T>,
    rows: &[u32],
    columns: &mut [&mut [T]],
    first: usize,
) -> bool {
    assert!(
        rows.iter().fold(0, |last, &row| row.max(last)) < u32::try_from(x.nrows()).unwrap_or(u32::MAX)
            && columns.len() == x.ncols()
    );
    // SAFETY: the assertion checked every row.
    let done = unsafe {
        match size_of::<T>() {
            4 => turn_squares::<S, T, u32x8<S>, 8>(simd, x, rows, columns, first),
            _ => turn_squares::<S, T, u64x4<S>, 4>(simd, x, rows, columns, first),
        }
    };
    let mut infinite = 0;
    for (source, cells) in x.axis_iter(Axis(1)).zip(columns) {
        let cells = &mut cells[first..][..rows.len()];
        for (cell, &row) in cells[done..].iter_mut().zip(&rows[done..]) {
            // SAFETY: the assertion above checked every row.
            *cell = unsafe { *source.uget(row as usize) };
        }
        infinite |= cells.iter().fold(0u32, |any, cell| any | u32::from(cell.is_infinite()));
    }
    infinite == 0
}

/// Copies squares of `N` by `N` cells through vectors, if rows are dense and long enough. Returns the rows done.
///
/// # Safety
/// Each of `rows` must be a row of `x`.
#[inline(always)]
unsafe fn turn_squares<S: Simd, T: Value, V: SimdBase<S, Element: bytemuck::Pod>, const N: usize>(
    simd: S,
    x: &ArrayView2<T>,
    rows: &[u32],
    columns: &mut [&mut [T]],
    first: usize,
) -> usize {
    if x.strides()[1] != 1 || x.ncols() < N {
        return 0;
    }
    let (squares, _) = rows.as_chunks::<N>();
    // The last square overlaps the one before.
    for column in (0..x.ncols()).step_by(N).map(|column| column.min(x.ncols() - N)) {
        for (place, rows) in (first..).step_by(N).zip(squares) {
            let mut vectors = [V::splat(simd, bytemuck::Zeroable::zeroed()); N];
            for (vector, &row) in vectors.iter_mut().zip(rows) {
                // SAFETY: the caller checked the row, and its `N` cells from `column` on are adjacent and inside `x`.
                let cells = unsafe {
                    std::slice::from_raw_parts(
                        x.as_ptr().offset(row as isize * x.strides()[0]).add(column),
                        N,
                    )
                };
                *vector = V::from_slice(simd, bytemuck::cast_slice(cells));
            }
            for _ in 0..N.ilog2() {
                let before = vectors;
                for half in 0..N / 2 {
                    (vectors[2 * half], vectors[2 * half + 1]) =
                        before[half].interleave(before[half + N / 2]);
                }
            }
            for (vector, cells) in vectors.iter().zip(&mut columns[column..column + N]) {
                vector.store_slice(bytemuck::cast_slice_mut(&mut cells[place..place + N]));
            }
        }
    }
    squares.len() * N
}

/// Fills `floats` from `values`, and returns whether each is exact and not infinite.
pub(crate) fn narrow(level: Level, values: &[f64], floats: &mut [f32]) -> bool {
    dispatch!(level, _ => floats.iter_mut().zip(values).fold(0u64, |faults, (float, &value)| {
        *float = value as f32;
        faults | u64::from(Value::is_infinite(value) | ((f64::from(*float) - value).abs() > 0.0))
    })) == 0
}
