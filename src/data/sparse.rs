//! Sparse matrices as callers give them: compressed by rows or by columns.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};

use super::compressed::{Compressed, Index, Indices, Values, with_arrays};
use super::matrix::Value;
use crate::error::{Error, Result, ensure};
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory;

/// The type of a sparse matrix's offsets and indices: an integer of 32 or 64 bits.
pub trait SparseIndex: sealed::Sealed + bytemuck::Pod {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! index_types {
    ($($index:ty)+) => {$(
        impl sealed::Sealed for $index {}
        impl SparseIndex for $index {}
    )+};
}
index_types!(i32 u32 i64 u64 isize usize);

/// A borrowed sparse matrix, which gives the same trees and predictions as its dense form.
///
/// A cell that is not stored is 0, and a stored NaN is a missing value. Indices may come in any order, and the values of
/// one that repeats are added up.
///
/// ```
/// use cdtree::{Dataset, Params, Sparse};
///
/// // Rows 1 and 2 of 4 have a cell each, in column 7.
/// let x = Sparse::csr((4, 1000), &[0, 0, 1, 2, 2], &[7, 7], &[0.5, 2.0])?;
/// let model = cdtree::fit(&Dataset::classification(&x, &[0, 1, 1, 0]), &Params::default())?;
/// assert_eq!(model.predict_labels(&x)?, [0, 1, 1, 0]);
/// # Ok::<(), cdtree::Error>(())
/// ```
#[derive(Debug)]
pub struct Sparse<'a> {
    /// Its lines are rows or columns.
    lines: Compressed<'a>,
    is_by_rows: bool,
    /// Whether the indices of each line rise.
    is_sorted: bool,
}

impl<'a> Sparse<'a> {
    /// Compressed sparse rows: row `r` has `values[i]` in column `indices[i]`, for `i` in `offsets[r]..offsets[r + 1]`.
    pub fn csr<I: SparseIndex, T: Value>(
        (rows, columns): (usize, usize),
        offsets: &'a [I],
        indices: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        Self::checked(compressed(columns, offsets, indices, values), rows, true)
    }

    /// Compressed sparse columns: the same, with an offset for each column, and indices of rows.
    pub fn csc<I: SparseIndex, T: Value>(
        (rows, columns): (usize, usize),
        offsets: &'a [I],
        indices: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        Self::checked(compressed(rows, offsets, indices, values), columns, false)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        if self.is_by_rows { self.lines.count() } else { self.lines.width }
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        if self.is_by_rows { self.lines.width } else { self.lines.count() }
    }

    /// By rows, with rising indices. Columns that are not `wanted` may be left empty, unless the matrix is narrow enough
    /// to be screened for infinities.
    pub(super) fn by_rows(&self, wanted: Option<&[usize]>) -> Result<Compressed<'_>> {
        match wanted.filter(|_| self.columns() > MAX_SCREENED_COLUMNS) {
            _ if self.is_by_rows && self.is_sorted => Ok(self.lines.borrowed()),
            _ if self.is_by_rows => self.lines.sorted(),
            Some(wanted) => {
                self.lines.transposed(wanted.iter().copied().filter(|&column| column < self.columns()))
            }
            None => self.lines.transposed(0..self.columns()),
        }
    }

    /// Rows 0, `step`, twice `step` and so on.
    pub(crate) fn every(&self, step: usize, wanted: &[usize]) -> Result<Sparse<'static>> {
        let rows = self.by_rows(Some(wanted))?;
        let lines = rows.picked(&memory::collect((0..rows.count()).step_by(step))?)?;
        Ok(Sparse { lines, is_by_rows: true, is_sorted: true })
    }

    fn checked(lines: Compressed<'a>, count: usize, is_by_rows: bool) -> Result<Self> {
        let names = if is_by_rows { ["row", "column"] } else { ["column", "row"] };
        for (size, name) in [(lines.width, names[1]), (if is_by_rows { 0 } else { count }, names[0])] {
            let limit = i32::MAX as usize;
            ensure!(size <= limit, Limit, "the sparse matrix has {size} {name}s; the limit is {limit}");
        }
        let is_sorted = with_arrays!(&lines, offsets, indices, values => {
            ensure!(
                indices.len() == values.len(),
                Shape,
                "the sparse matrix has {} indices, but {} values",
                indices.len(),
                values.len()
            );
            check_offsets(offsets, count, indices.len(), names[0])?;
            check_indices(offsets, indices, lines.width, names)?
        });
        Ok(Self { lines, is_by_rows, is_sorted })
    }
}

fn compressed<'a, I: SparseIndex, T: Value>(
    width: usize,
    offsets: &'a [I],
    indices: &'a [I],
    values: &'a [T],
) -> Compressed<'a> {
    let unsigned = |indices: &'a [I]| Cow::Borrowed(bytemuck::cast_slice(indices));
    let wide = |indices: &'a [I]| Cow::Borrowed(bytemuck::cast_slice(indices));
    Compressed {
        width,
        indices: match size_of::<I>() {
            4 => Indices::Narrow([offsets, indices].map(unsigned)),
            _ => Indices::Wide([offsets, indices].map(wide)),
        },
        values: Values::of(Cow::Borrowed(values)),
    }
}

fn check_offsets<I: Index>(offsets: &[I], count: usize, stored: usize, line: &str) -> Result<()> {
    ensure!(
        offsets.len().checked_sub(1) == Some(count),
        Shape,
        "the sparse matrix has {} offsets for {count} {line}s; it needs one more than it has {line}s",
        offsets.len()
    );
    let mut least = 0;
    for (place, offset) in offsets.iter().enumerate() {
        ensure!(
            (least..=stored).contains(&offset.get()),
            Data,
            "offset {place} of the sparse matrix is {}; offsets must not fall, nor pass its {stored} stored cells",
            offset.signed()
        );
        least = offset.get();
    }
    Ok(())
}

/// Returns whether the indices of each line rise. The offsets must have been checked.
fn check_indices<I: Index>(
    offsets: &[I],
    indices: &[I],
    width: usize,
    [line, across]: [&str; 2],
) -> Result<bool> {
    let (first, end) = (offsets[0].get(), offsets[offsets.len() - 1].get());
    let Some((&start, later)) = indices[first..end].split_first() else { return Ok(true) };
    // One flat pass counts the falls; in sorted lines, they all come where a line starts.
    let (mut most, mut falls) = (start, 0);
    for (before, later) in indices[first..].chunks(1 << 20).zip(later.chunks(1 << 20)) {
        let mut count = 0u32;
        most = dispatch!(Level::new(), _ => before.iter().zip(later).fold(most, |most, (&before, &index)| {
            count += u32::from(index <= before);
            most.max(index)
        }));
        falls += count as usize;
    }
    if most.get() >= width {
        let place = first + indices[first..].iter().take_while(|index| index.get() < width).count();
        return Err(Error::Data(format!(
            "{line} {} of the sparse matrix has a cell in {across} {}, but there are {width} {across}s",
            offsets.partition_point(|offset| offset.get() <= place) - 1,
            indices[place].signed()
        )));
    }
    let starts = offsets.windows(2).filter(|line| line[0] < line[1]).map(|line| line[0].get()).skip(1);
    Ok(starts.filter(|&start| indices[start] <= indices[start - 1]).count() == falls)
}
