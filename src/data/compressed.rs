//! The three arrays of a sparse matrix, in the caller's types.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use super::matrix::Value;
use crate::error::Result;
use crate::memory::{self, TryVec};

/// An offset or an index, read as unsigned, so that a negative one is out of every range.
pub(crate) trait Index: Copy + Ord + Send + Sync {
    fn get(self) -> usize;
    /// As the caller most likely wrote it.
    fn signed(self) -> i64;
}

macro_rules! index_types {
    ($($index:ty: $signed:ty),+) => {$(
        impl Index for $index {
            #[inline(always)]
            fn get(self) -> usize {
                usize::try_from(self).unwrap_or(usize::MAX)
            }

            fn signed(self) -> i64 {
                (self as $signed).into()
            }
        }
    )+};
}
index_types!(u32: i32, u64: i64);

/// The offsets, and then the indices.
#[derive(Debug)]
pub(crate) enum Indices<'a> {
    Narrow([Cow<'a, [u32]>; 2]),
    Wide([Cow<'a, [u64]>; 2]),
}

#[derive(Debug)]
pub(crate) enum Values<'a> {
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
}

impl<'a> Values<'a> {
    pub(super) fn of<T: Value>(values: Cow<'a, [T]>) -> Self {
        fn cast<T: Value, U: Value>(values: Cow<[T]>) -> Cow<[U]> {
            match values {
                Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
                Cow::Owned(values) => Cow::Owned(bytemuck::cast_vec(values)),
            }
        }
        if size_of::<T>() == size_of::<f32>() { Self::F32(cast(values)) } else { Self::F64(cast(values)) }
    }
}

/// Lines of stored cells. Line `i` has those from offset `i` to the next, each with an index below `width`. Outside
/// this folder the lines are rows, and the indices of each one rise.
#[derive(Debug)]
pub(crate) struct Compressed<'a> {
    pub width: usize,
    pub indices: Indices<'a>,
    pub values: Values<'a>,
}

/// Evaluates the expression with the offsets, the indices and the values as slices, compiled for each of their types.
macro_rules! with_arrays {
    ($lines:expr, $offsets:ident, $indices:ident, $values:ident => $body:expr) => {
        $crate::data::compressed::with_arrays!(
            @each $lines, $offsets, $indices, $values, $body, Narrow F32, Narrow F64, Wide F32, Wide F64
        )
    };
    (@each $lines:expr, $offsets:ident, $indices:ident, $values:ident, $body:expr, $($index:ident $value:ident),+) => {
        match (&$lines.indices, &$lines.values) {$(
            (
                $crate::data::compressed::Indices::$index([$offsets, $indices]),
                $crate::data::compressed::Values::$value($values),
            ) => {
                let ($offsets, $indices, $values) = (&$offsets[..], &$indices[..], &$values[..]);
                $body
            }
        )+}
    };
}
pub(crate) use with_arrays;

/// The places of a line's cells.
#[inline(always)]
pub(crate) fn span<I: Index>(offsets: &[I], line: usize) -> Range<usize> {
    offsets[line].get()..offsets[line + 1].get()
}

impl Compressed<'_> {
    /// The number of lines.
    pub fn count(&self) -> usize {
        with_arrays!(self, offsets, _indices, _values => offsets.len() - 1)
    }

    pub fn is_single(&self) -> bool {
        matches!(self.values, Values::F32(_))
    }

    /// The number of stored cells.
    pub fn stored(&self) -> usize {
        with_arrays!(self, offsets, _indices, _values => offsets[offsets.len() - 1].get() - offsets[0].get())
    }

    pub fn get(&self, row: usize, column: usize) -> f64 {
        with_arrays!(self, offsets, indices, values => {
            let span = span(offsets, row);
            let place = indices[span.clone()].binary_search_by_key(&column, |index| index.get());
            place.map_or(0.0, |place| wide(values[span.start + place]))
        })
    }

    /// The row and the column of the first infinite cell of these `rows`.
    pub fn infinite_cell(&self, rows: Range<usize>) -> Option<(usize, usize)> {
        with_arrays!(self, offsets, indices, values => {
            let first = offsets[rows.start].get();
            let values = &values[first..offsets[rows.end].get()];
            // This pass has no branch, and so is the quicker way to find none.
            values.iter().fold(false, |any, value| any | value.is_infinite()).then_some(())?;
            let place = first + values.iter().position(|value| value.is_infinite())?;
            Some((offsets.partition_point(|offset| offset.get() <= place) - 1, indices[place].get()))
        })
    }

    /// The first order other than equal that `compare` gives for a column that either row stores and for their two cells.
    pub fn compare_rows(&self, rows: [usize; 2], compare: impl Fn(usize, [f64; 2]) -> Ordering) -> Ordering {
        with_arrays!(self, offsets, indices, values => {
            let (mut spans, mut order) = (rows.map(|row| span(offsets, row)), Ordering::Equal);
            let next = |span: &Range<usize>| indices[span.clone()].first().map(|index| index.get());
            while order.is_eq()
                && let Some(column) = spans.iter().filter_map(next).min()
            {
                let cells = spans.each_mut().map(|span| {
                    let place = if next(span) == Some(column) { span.next() } else { None };
                    place.map_or(0.0, |place| wide(values[place]))
                });
                order = compare(column, cells);
            }
            order
        })
    }

    pub(super) fn borrowed(&self) -> Compressed<'_> {
        Compressed {
            width: self.width,
            indices: match &self.indices {
                Indices::Narrow(both) => Indices::Narrow(both.each_ref().map(|array| array[..].into())),
                Indices::Wide(both) => Indices::Wide(both.each_ref().map(|array| array[..].into())),
            },
            values: with_arrays!(self, _offsets, _indices, values => Values::of(values.into())),
        }
    }

    /// A copy in which the indices of each line rise.
    pub(super) fn sorted(&self) -> Result<Compressed<'static>> {
        self.copy_of(0..self.count(), self.stored())
    }

    /// The same for some of the lines.
    pub(super) fn picked(&self, lines: &[usize]) -> Result<Compressed<'static>> {
        let stored = with_arrays!(self, offsets, _indices, _values => {
            lines.iter().map(|&line| span(offsets, line).len()).sum()
        });
        self.copy_of(lines.iter().copied(), stored)
    }

    fn copy_of(&self, lines: impl Iterator<Item = usize>, stored: usize) -> Result<Compressed<'static>> {
        with_arrays!(self, offsets, indices, values => {
            let (mut copy, mut order) = (Owned::with_room(stored)?, Vec::new());
            let mut end = 0;
            for line in lines {
                order.clear();
                order.try_extend(span(offsets, line).map(|place| (indices[place].get() as u32, place)))?;
                order.sort_unstable();
                for &(index, place) in &order {
                    (copy.indices[end], copy.values[end], end) = (index, values[place], end + 1);
                }
                copy.ends.try_push(end)?;
            }
            copy.merged(self.width)
        })
    }

    /// The transpose, with the cells of these rising `lines` alone. The indices of each of its lines rise.
    pub(super) fn transposed(
        &self,
        lines: impl Iterator<Item = usize> + Clone,
    ) -> Result<Compressed<'static>> {
        with_arrays!(self, offsets, indices, values => {
            let mut next = memory::zeroed::<usize>(self.width)?;
            for line in lines.clone() {
                indices[span(offsets, line)].iter().for_each(|index| next[index.get()] += 1);
            }
            let stored = next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            let mut copy = Owned::with_room(stored)?;
            for line in lines {
                for (index, &value) in indices[span(offsets, line)].iter().zip(&values[span(offsets, line)]) {
                    let next = &mut next[index.get()];
                    (copy.indices[*next], copy.values[*next]) = (line as u32, value);
                    *next += 1;
                }
            }
            Owned { ends: next, ..copy }.merged(self.count())
        })
    }
}

#[inline(always)]
pub(super) fn wide<T: Value>(value: T) -> f64 {
    value.into()
}

/// Lines whose indices do not fall, but may repeat.
struct Owned<T> {
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Value> Owned<T> {
    fn with_room(stored: usize) -> Result<Self> {
        Ok(Self { ends: Vec::new(), indices: memory::zeroed(stored)?, values: memory::zeroed(stored)? })
    }

    /// Adds up the values of each index that repeats, in their order.
    fn merged(self, width: usize) -> Result<Compressed<'static>> {
        let Self { ends, mut indices, mut values } = self;
        let (mut offsets, mut start, mut kept) = (memory::zeroed::<u64>(ends.len() + 1)?, 0, 0);
        for (offset, end) in offsets[1..].iter_mut().zip(ends) {
            for place in start..end {
                if place > start && indices[place] == indices[kept - 1] {
                    values[kept - 1] = values[kept - 1] + values[place];
                } else {
                    (indices[kept], values[kept], kept) = (indices[place], values[place], kept + 1);
                }
            }
            (*offset, start) = (kept as u64, end);
        }
        indices.truncate(kept);
        values.truncate(kept);
        let indices = if u32::try_from(kept).is_ok() {
            Indices::Narrow([memory::collect(offsets.iter().map(|&end| end as u32))?.into(), indices.into()])
        } else {
            Indices::Wide([offsets.into(), memory::collect(indices.iter().map(|&at| at.into()))?.into()])
        };
        Ok(Compressed { width, indices, values: Values::of(values.into()) })
    }
}
