//! Sorts a column once, by radix sort on a key that keeps the order of its values.

use crate::grow::entry::{self, Entry};
use crate::memory;
use crate::{Result, Value};

const DIGIT_BITS: usize = 11;
const DIGITS: usize = 3;
/// Below this many rows, clearing the counters costs more than comparing.
const RADIX_ROWS: usize = 200;

/// An item is a key above a row.
pub(super) struct Sorter {
    items: Vec<u64>,
    spare: Vec<u64>,
}

impl Sorter {
    pub fn new() -> Self {
        Self { items: Vec::new(), spare: Vec::new() }
    }

    /// Replaces the start of `column`, which holds values of type `T`, by their list. Missing values come first.
    pub fn sort<'a, T: Value>(&mut self, column: &'a mut [u32]) -> Result<&'a mut [Entry]> {
        let values: &[T] = bytemuck::cast_slice(column);
        if self.items.is_empty() {
            (self.items, self.spare) = (memory::zeroed(values.len())?, memory::zeroed(values.len())?);
        }
        for (row, (item, value)) in self.items.iter_mut().zip(values).enumerate() {
            *item = u64::from(key(value.narrow())) << 32 | row as u64;
        }
        self.sort_items();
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

    fn sort_items(&mut self) {
        if self.items.len() < RADIX_ROWS || self.items.is_sorted() {
            return self.items.sort_unstable();
        }
        let digit =
            |item: u64, place: usize| (item >> (32 + DIGIT_BITS * place)) as usize % (1 << DIGIT_BITS);
        let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS];
        for &item in &self.items {
            (0..DIGITS).for_each(|place| counts[place][digit(item, place)] += 1);
        }
        for (place, next) in counts.iter_mut().enumerate() {
            if next[digit(self.items[0], place)] as usize == self.items.len() {
                continue;
            }
            next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            let sorted = &mut self.spare[..];
            for &item in &self.items {
                let slot = &mut next[digit(item, place)];
                sorted[*slot as usize] = item;
                *slot += 1;
            }
            std::mem::swap(&mut self.items, &mut self.spare);
        }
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
