//! One column as numbers, read where it lies and in its own type.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::ArrayView1;

use crate::Result;

/// A missing value is NaN.
pub(crate) trait Numbers: Send + Sync {
    fn get(&self, row: usize) -> f64;

    /// Writes the rows from `first` on.
    fn read(&self, first: usize, out: &mut [f64]) {
        (first..).zip(out).for_each(|(row, out)| *out = self.get(row));
    }

    /// Whether the caller holds it in single precision.
    fn is_single(&self) -> bool {
        false
    }

    /// The cell's own whole number, if its type has values that one double stands for.
    fn unrounded(&self, _row: usize) -> Option<i128> {
        None
    }
}

pub(crate) type Boxed<'a> = Box<dyn Numbers + 'a>;

/// Calls `visit` with each row and its number.
pub(super) fn each(
    numbers: &dyn Numbers,
    rows: usize,
    mut visit: impl FnMut(usize, f64) -> Result<()>,
) -> Result<()> {
    let mut block = [0.0; 256];
    for first in (0..rows).step_by(block.len()) {
        let block = &mut block[..(rows - first).min(256)];
        numbers.read(first, block);
        (first..).zip(block).try_for_each(|(row, value)| visit(row, *value))?;
    }
    Ok(())
}

/// The type of a column of numbers: a float or an integer.
pub trait Number: Copy + Send + Sync {
    /// Whether it is `f32`.
    const IS_SINGLE: bool;
    /// The nearest double.
    fn widen(self) -> f64;
    /// Its exact value, if the type has values that a double rounds.
    fn unrounded(self) -> Option<i128>;
}

macro_rules! number_types {
    ($($number:ty: $is_single:literal $may_round:literal,)+) => {$(
        impl Number for $number {
            const IS_SINGLE: bool = $is_single;

            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }

            fn unrounded(self) -> Option<i128> {
                $may_round.then_some(self as i128)
            }
        }
    )+};
}
number_types! {
    f32: true false, f64: false false,
    i8: false false, i16: false false, i32: false false, i64: false true,
    u8: false false, u16: false false, u32: false false, u64: false true,
}

/// Cells with any stride, and what each stands for.
pub(super) struct Array<'a, T, F> {
    cells: ArrayView1<'a, T>,
    convert: F,
    /// Whether `convert` is known to keep different cells apart.
    is_exact: bool,
    level: Level,
}

impl<'a, T, F> Array<'a, T, F> {
    pub fn new(cells: ArrayView1<'a, T>, convert: F, is_exact: bool) -> Self {
        Self { cells, convert, is_exact, level: crate::instructions::best() }
    }
}

impl<T: Number, F: Fn(T) -> f64 + Send + Sync> Numbers for Array<'_, T, F> {
    #[inline]
    fn get(&self, row: usize) -> f64 {
        (self.convert)(self.cells[row])
    }

    fn read(&self, first: usize, out: &mut [f64]) {
        match self.cells.as_slice() {
            Some(cells) => {
                dispatch!(self.level, _ => for (out, &cell) in out.iter_mut().zip(&cells[first..]) {
                    *out = (self.convert)(cell);
                })
            }
            None => (first..).zip(out).for_each(|(row, out)| *out = self.get(row)),
        }
    }

    fn is_single(&self) -> bool {
        T::IS_SINGLE
    }

    fn unrounded(&self, row: usize) -> Option<i128> {
        self.cells[row].unrounded().filter(|_| !self.is_exact)
    }
}

/// Numbers that a function gives for each row.
pub(super) struct Computed<F>(pub F);

impl<F: Fn(usize) -> f64 + Send + Sync> Numbers for Computed<F> {
    #[inline]
    fn get(&self, row: usize) -> f64 {
        self.0(row)
    }
}

pub(super) fn all_missing<'a>() -> Boxed<'a> {
    Box::new(Computed(|_| f64::NAN))
}

impl Numbers for &dyn Numbers {
    fn get(&self, row: usize) -> f64 {
        (**self).get(row)
    }

    fn read(&self, first: usize, out: &mut [f64]) {
        (**self).read(first, out);
    }

    fn is_single(&self) -> bool {
        (**self).is_single()
    }
}

/// The rows of other numbers that a function picks.
pub(super) struct Picked<'a, F> {
    pub numbers: &'a dyn Numbers,
    pub pick: F,
}

impl<F: Fn(usize) -> Option<usize> + Send + Sync> Numbers for Picked<'_, F> {
    fn get(&self, row: usize) -> f64 {
        (self.pick)(row).map_or(f64::NAN, |row| self.numbers.get(row))
    }

    fn is_single(&self) -> bool {
        self.numbers.is_single()
    }

    fn unrounded(&self, row: usize) -> Option<i128> {
        self.numbers.unrounded((self.pick)(row)?)
    }
}

/// Cells of which some are missing, whatever they hold.
pub(super) struct Masked<C, F> {
    pub cells: C,
    pub is_missing: F,
}

impl<F: Fn(usize) -> bool + Send + Sync> Numbers for Masked<Boxed<'_>, F> {
    fn get(&self, row: usize) -> f64 {
        if (self.is_missing)(row) { f64::NAN } else { self.cells.get(row) }
    }

    fn read(&self, first: usize, out: &mut [f64]) {
        self.cells.read(first, out);
        for (row, out) in (first..).zip(out) {
            *out = std::hint::select_unpredictable((self.is_missing)(row), f64::NAN, *out);
        }
    }

    fn is_single(&self) -> bool {
        self.cells.is_single()
    }

    fn unrounded(&self, row: usize) -> Option<i128> {
        self.cells.unrounded(row)
    }
}

/// Stretches of rows, end to end. There is at least one.
pub(super) struct Chunked<C>(pub Vec<(Range<usize>, C)>);

impl<C> Chunked<C> {
    /// The chunk that has `row`, and the row's place in it.
    pub fn at(&self, row: usize) -> (&C, usize) {
        let (rows, chunk) = &self.from(row)[0];
        (chunk, row - rows.start)
    }

    /// The chunks from the one that has `row` on.
    fn from(&self, row: usize) -> &[(Range<usize>, C)] {
        &self.0[self.0.partition_point(|(rows, _)| rows.end <= row)..]
    }
}

impl Numbers for Chunked<Boxed<'_>> {
    fn get(&self, row: usize) -> f64 {
        let (chunk, row) = self.at(row);
        chunk.get(row)
    }

    fn read(&self, first: usize, out: &mut [f64]) {
        let end = first + out.len();
        for (rows, chunk) in self.from(first).iter().take_while(|(rows, _)| rows.start < end) {
            let start = rows.start.max(first);
            chunk.read(start - rows.start, &mut out[start - first..rows.end.min(end) - first]);
        }
    }

    fn is_single(&self) -> bool {
        self.0[0].1.is_single()
    }

    fn unrounded(&self, row: usize) -> Option<i128> {
        let (chunk, row) = self.at(row);
        chunk.unrounded(row)
    }
}

/// Keys into a list of values. A key that is not in the list is missing.
pub(super) struct Mapped<'a> {
    pub keys: Boxed<'a>,
    pub values: Vec<f64>,
}

impl Mapped<'_> {
    #[inline(always)]
    fn value(&self, key: f64) -> f64 {
        self.values.get(index(key)).map_or(f64::NAN, |&value| value)
    }
}

/// The key as an index, which is out of any list's range if the key is negative or missing.
#[inline(always)]
pub(super) fn index(key: f64) -> usize {
    // Adding 2⁵² leaves a small whole number in the low bits, and is quicker than a cast.
    const OFFSET: f64 = (1u64 << 52) as f64;
    usize::try_from((key + OFFSET).to_bits() ^ OFFSET.to_bits()).unwrap_or(usize::MAX)
}

impl Numbers for Mapped<'_> {
    fn get(&self, row: usize) -> f64 {
        self.value(self.keys.get(row))
    }

    fn read(&self, first: usize, out: &mut [f64]) {
        self.keys.read(first, out);
        out.iter_mut().for_each(|out| *out = self.value(*out));
    }
}
