//! Sorts a column once, by counting or by radix sort on a key that keeps the order of its values.

use fearless_simd::Level;

use super::count::Counter;
use crate::data::Value;
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::memory;

const RADIX: usize = 1 << 11;
/// Where each digit starts in a key, lowest first. That two share a bit does no harm.
const DIGITS: [u32; 3] = [0, 10, 21];
/// Below this many items, clearing the counters costs more than comparing.
const SMALL_ITEMS: usize = 128;
/// Below this many, four passes by bytes cost less than clearing the counters of three wider digits.
const MEDIUM_ITEMS: usize = 1500;
/// From this many, the top digit goes first, so that the other passes stay in cache.
const LARGE_ITEMS: usize = 1 << 17;
/// The key of both zeros.
const ZERO: u32 = 1 << 31;

/// An item is a key above a row.
pub(super) struct Sorter {
    items: Vec<u64>,
    spare: Vec<u64>,
    counter: Counter,
    level: Level,
}

impl Sorter {
    pub fn new(level: Level) -> Self {
        Self { items: Vec::new(), spare: Vec::new(), counter: Counter::default(), level }
    }

    /// Replaces the start of `column`, which holds values of type `T`, by their list. Missing values come first.
    pub fn sort<'a, T: Value>(&mut self, column: &'a mut [u32]) -> Result<&'a mut [Entry]> {
        if self.counter.sort::<T>(self.level, column)? {
            return Ok(column.split_at_mut(size_of_val(column) / size_of::<T>()).0);
        }
        let values: &[T] = bytemuck::cast_slice(column);
        if self.spare.len() < values.len() {
            (self.items, self.spare) = (memory::zeroed(values.len())?, memory::zeroed(values.len())?);
        }
        self.items.resize(values.len(), 0);
        self.sort_items(values);
        let is_lossy = values.iter().fold(false, |lossy, &value| lossy | is_lossy(value));
        if is_lossy {
            self.part_near_values(values);
        }
        let list = &mut column[..self.items.len()];
        list[0] = entry::new(self.items[0] as u32, true);
        for (entry, (before, item)) in list[1..].iter_mut().zip(self.items.iter().zip(&self.items[1..])) {
            *entry = entry::new(*item as u32, before >> 32 != item >> 32);
        }
        Ok(list)
    }

    fn sort_items<T: Value>(&mut self, values: &[T]) {
        let (rows, item) = (values.len(), |(row, &key): (usize, &u32)| u64::from(key) << 32 | row as u64);
        let keys = &mut bytemuck::cast_slice_mut(&mut self.spare)[..rows];
        keys.iter_mut().zip(values).for_each(|(slot, value)| *slot = key(value.narrow()));
        let items = keys.iter().enumerate().map(item);
        if rows < SMALL_ITEMS || keys.is_sorted() {
            self.items.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
            return self.items.sort_unstable();
        }
        let zeros = keys.iter().map(|&key| u32::from(key == ZERO)).sum::<u32>() as usize;
        if 3 * zeros < rows {
            let ends = first_pass(items, &mut self.items);
            return later_passes(&ends, &mut self.items, &mut self.spare);
        }
        // Zeros would wait for each other at one counter in every pass, so they sit them out.
        let (mut other, mut zero) = (0, rows - zeros);
        for item in items {
            let is_zero = item >> 32 == u64::from(ZERO);
            self.items[std::hint::select_unpredictable(is_zero, zero, other)] = item;
            (other, zero) = (other + usize::from(!is_zero), zero + usize::from(is_zero));
        }
        let sorted = &mut self.spare[..other];
        let ends = first_pass(self.items[..other].iter().copied(), sorted);
        later_passes(&ends, sorted, &mut self.items[..other]);
        let (below, above) = sorted.split_at(sorted.partition_point(|item| item >> 32 < u64::from(ZERO)));
        self.items.copy_within(other.., below.len());
        self.items[..below.len()].copy_from_slice(below);
        self.items[below.len() + zeros..].copy_from_slice(above);
    }

    /// Orders the doubles that share a key, and replaces the keys by ranks.
    fn part_near_values<T: Value>(&mut self, values: &[T]) {
        let value = |item: &u64| -> f64 { values[*item as u32 as usize].into() };
        let mut rank = 0;
        for run in self.items.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            let is_mixed = run.len() > 1 && run[0] >> 32 != 0;
            if is_mixed {
                run.sort_unstable_by(|a, b| (value(a) + 0.0).total_cmp(&(value(b) + 0.0)));
            }
            for place in 0..run.len() {
                rank += u64::from(place == 0 || is_mixed && value(&run[place]) != value(&run[place - 1]));
                run[place] = rank << 32 | u64::from(run[place] as u32);
            }
        }
    }
}

/// Starts a sort of `items` into `sorted`, and returns the end of each digit's stretch if [`later_passes`] need them.
#[inline(always)]
fn first_pass(items: impl Iterator<Item = u64> + Clone, sorted: &mut [u64]) -> Option<[u32; RADIX]> {
    if sorted.len() < MEDIUM_ITEMS {
        sorted.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
        return None;
    }
    let (first, mut counts) = (DIGITS[if sorted.len() < LARGE_ITEMS { 0 } else { 2 }], [0; RADIX]);
    items.clone().for_each(|item| counts[digit::<RADIX>(item, first)] += 1);
    scatter(items, first, &mut counts, sorted);
    Some(counts)
}

fn later_passes(ends: &Option<[u32; RADIX]>, items: &mut [u64], spare: &mut [u64]) {
    let [low, middle, top] = DIGITS;
    match ends {
        None if items.len() < SMALL_ITEMS => items.sort_unstable(),
        None => [[0, 8], [16, 24]].into_iter().for_each(|bytes| sort_by_digits::<256>(items, spare, bytes)),
        Some(_) if items.len() < LARGE_ITEMS => sort_by_digits::<RADIX>(items, spare, [middle, top]),
        Some(ends) => {
            ends.iter().fold(0, |start, &end| {
                match &mut items[start..end as usize] {
                    items if items.len() < RADIX / 10 => items.sort_unstable(),
                    items => sort_by_digits::<RADIX>(items, spare, [low, middle]),
                }
                end as usize
            });
        }
    }
}

#[inline(always)]
fn digit<const N: usize>(item: u64, shift: u32) -> usize {
    (item >> (32 + shift)) as usize % N
}

/// Deals `items` into `sorted` by one digit, and turns its `counts` into the end of each digit's stretch.
#[inline(always)]
fn scatter<const N: usize>(
    items: impl Iterator<Item = u64>,
    shift: u32,
    counts: &mut [u32; N],
    sorted: &mut [u64],
) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for item in items {
        let next = &mut counts[digit::<N>(item, shift)];
        sorted[*next as usize] = item;
        *next += 1;
    }
}

/// Sorts by two digits of `N` values each.
#[inline(always)]
fn sort_by_digits<const N: usize>(items: &mut [u64], spare: &mut [u64], [lower, upper]: [u32; 2]) {
    if items.is_sorted() {
        return;
    }
    let (spare, [mut lowers, mut uppers]) = (&mut spare[..items.len()], [[0; N]; 2]);
    for &item in &*items {
        lowers[digit::<N>(item, lower)] += 1;
        uppers[digit::<N>(item, upper)] += 1;
    }
    scatter(items.iter().copied(), lower, &mut lowers, spare);
    scatter(spare.iter().copied(), upper, &mut uppers, items);
}

/// 0 for a missing value; both zeros share a key.
#[inline(always)]
fn key(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    let key = if bits >> 31 == 1 { bits.wrapping_neg() } else { bits | 1 << 31 };
    if value.is_nan() { 0 } else { key }
}

#[inline(always)]
fn is_lossy<T: Value>(value: T) -> bool {
    (f64::from(value.narrow()) - value.into()).abs() > 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(values: &[f64]) {
        let mut column = values.to_vec();
        let list = Sorter::new(Level::new()).sort::<f64>(bytemuck::cast_slice_mut(&mut column)).unwrap();
        let plain = |row: usize| if values[row].is_nan() { f64::NEG_INFINITY } else { values[row] };
        for pair in list.windows(2) {
            let (before, value) = (plain(entry::row(pair[0])), plain(entry::row(pair[1])));
            assert!(before <= value && entry::starts_run(pair[1]) == (before < value), "{before} {value}");
        }
        list.sort_unstable();
        assert!(list.iter().map(|&entry| entry::row(entry)).eq(0..values.len()));
    }

    #[test]
    fn whole_numbers_are_in_order_whatever_their_range() {
        let mut random = fastrand::Rng::with_seed(3);
        for (rows, range) in
            [64, 67, 5001].into_iter().flat_map(|rows| [1, 40, 3000, 70_000].map(|range| (rows, range)))
        {
            for (least, other) in
                [(0.0, f64::NAN), (-20.0, -0.0), (0.5, 3.0), (0.0, 1e-30), (9e15, 9e15), (1e300, 0.0)]
            {
                let value =
                    |_| if random.u8(..30) == 0 { other } else { least + f64::from(random.u32(..range)) };
                check(&(0..rows).map(value).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn a_list_is_in_order_and_marks_each_change_of_value() {
        let mut random = fastrand::Rng::with_seed(2);
        for rows in [1, 2, SMALL_ITEMS - 1, SMALL_ITEMS, 1000, 5000, 3 * LARGE_ITEMS] {
            for (offset, scale, zeros) in
                [(0.0, 1e30, 0), (-0.5, 1.0, 0), (-0.5, 1.0, 10), (1.7e9, 1e4, 0), (1000.0, 1.0, 18)]
            {
                let mut value = |_| match random.u8(..20) {
                    0 => f64::NAN,
                    1 => [0.0, -0.0, -1e300, 5e-324][random.usize(..4)],
                    draw if draw < zeros => 0.0,
                    _ => offset + scale * f64::from(random.u16(..)) / 65536.0,
                };
                check(&(0..rows).map(&mut value).collect::<Vec<_>>());
            }
        }
    }
}
