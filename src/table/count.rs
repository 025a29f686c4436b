//! Sorts a column of whole numbers that lie close together by counting them, in one pass where a radix sort takes three.

use fearless_simd::Level;

use crate::data::Value;
use crate::error::Result;
use crate::kernels::entry;
use crate::kernels::whole_numbers;
use crate::memory::TryVec;

/// With a wider range, the counters no longer stay in cache.
const MAX_RANGE: usize = 1 << 13;
/// Shorter columns are quickly sorted anyway.
const MIN_ROWS: usize = 64;
/// The rows are taken from so many parts of the column in turn, so that one need not wait for the last of its value.
const PARTS: usize = 4;

#[derive(Default)]
pub(super) struct Counter {
    /// By row.
    offsets: Vec<u16>,
    /// By value, missing first, and by part: its rows, and then the next place of the list for one.
    places: Vec<[u32; PARTS]>,
}

impl Counter {
    /// As [`Sorter::sort`](super::sort::Sorter::sort). Returns false, and leaves `column` alone, if it is not such a column.
    pub fn sort<T: Value>(&mut self, level: Level, column: &mut [u32]) -> Result<bool> {
        let values: &[T] = bytemuck::cast_slice(column);
        let (rows, offsets) = (values.len(), &mut self.offsets);
        if rows < MIN_ROWS {
            return Ok(false);
        }
        let Some([least, most]) = whole_numbers::offsets(level, values, rows.min(MAX_RANGE), offsets)? else {
            return Ok(false);
        };
        let places = self.places.scratch(usize::from(most - least) + 2)?;
        let value = |offset: u16| usize::from(offset.saturating_sub(least - 1));
        places.fill([0; PARTS]);
        each_row(offsets, |part, _, offset| places[value(offset)][part] += 1);
        places.as_flattened_mut().iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let list = &mut column[..rows];
        each_row(offsets, |part, row, offset| {
            let place = &mut places[value(offset)][part];
            list[*place as usize] = entry::new(row as u32, false);
            *place += 1;
        });
        let ends = places.iter().map(|parts| parts[PARTS - 1] as usize).filter(|&end| end < rows);
        ends.chain([0]).for_each(|start| list[start] |= entry::new(0, true));
        Ok(true)
    }
}

/// Calls `visit` with each row's part, its number and its offset. The rows of a part come in their order.
#[inline(always)]
fn each_row(offsets: &[u16], mut visit: impl FnMut(usize, usize, u16)) {
    let len = offsets.len() / PARTS;
    let parts: [_; PARTS] = std::array::from_fn(|part| &offsets[part * len..][..len]);
    for row in 0..len {
        parts.iter().enumerate().for_each(|(part, offsets)| visit(part, part * len + row, offsets[row]));
    }
    (PARTS * len..offsets.len()).for_each(|row| visit(PARTS - 1, row, offsets[row]));
}
