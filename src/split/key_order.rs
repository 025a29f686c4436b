//! Puts a column's groups in the order of a key, such as their means. Equal keys keep the order that they came in.

use crate::error::Result;
use crate::memory::TryVec;

/// From this many keys, it pays to deal them into buckets first.
const MANY_KEYS: usize = 48;
/// Insertion finishes buckets of up to this many.
const SMALL_BUCKET: usize = 8;

/// A key, and the index of its group.
type Item = (f64, usize);

#[derive(Default)]
pub(super) struct KeyOrder {
    keys: Vec<f64>,
    ends: Vec<u32>,
    items: Vec<Item>,
}

impl KeyOrder {
    /// Returns the `keys` with their indices, rising. No key may be NaN.
    #[inline]
    pub fn of(&mut self, keys: impl Iterator<Item = f64>) -> Result<&[Item]> {
        self.keys.clear();
        self.keys.try_extend(keys)?;
        self.sort()
    }

    fn sort(&mut self) -> Result<&[Item]> {
        let (keys, items) = (&self.keys[..], self.items.scratch(self.keys.len())?);
        let sort = |items: &mut [Item]| items.sort_unstable_by_key(|&(key, index)| rank(key, index));
        if keys.len() < MANY_KEYS {
            items.iter_mut().zip(keys.iter().zip(0..)).for_each(|(item, (&key, index))| *item = (key, index));
            if keys.len() > SMALL_BUCKET {
                sort(items);
            }
        } else {
            let (least, most) = keys.iter().fold((f64::MAX, f64::MIN), |(least, most), &key| {
                (if key < least { key } else { least }, if key > most { key } else { most })
            });
            let ends = self.ends.scratch(2 * keys.len())?;
            let (scale, last) = (ends.len() as f64 / (most - least), ends.len() - 1);
            let bucket = |key: f64| (((key - least) * scale) as u32 as usize).min(last);
            ends.fill(0);
            keys.iter().for_each(|&key| ends[bucket(key)] += 1);
            ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for (index, &key) in keys.iter().enumerate() {
                let end = &mut ends[bucket(key)];
                items[*end as usize] = (key, index);
                *end += 1;
            }
            ends.iter().fold(0, |start, &end| {
                if end as usize - start > SMALL_BUCKET {
                    sort(&mut items[start..end as usize]);
                }
                end as usize
            });
        }
        for next in 1..items.len() {
            let (item, mut place) = (items[next], next);
            while place > 0 && items[place - 1].0 > item.0 {
                (items[place], place) = (items[place - 1], place - 1);
            }
            items[place] = item;
        }
        Ok(items)
    }
}

#[inline(always)]
fn rank(key: f64, index: usize) -> u128 {
    let bits = (key + 0.0).to_bits();
    u128::from(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }) << 64 | index as u128
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let (mut rng, mut order) = (fastrand::Rng::with_seed(1), KeyOrder::default());
        for count in (0..120).chain([3000]) {
            for (values, outlier) in
                [(1, 0.0), (5, -0.0), (40, f64::MAX), (1 << 30, -1e300), (1 << 30, 5e-324)]
            {
                let key = |_| if rng.u8(..9) == 0 { outlier } else { f64::from(rng.u32(..values)) / 7.0 };
                let keys: Vec<f64> = (0..count).map(key).collect();
                let mut expected: Vec<usize> = (0..count).collect();
                expected.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap());
                assert!(order.of(keys.iter().copied()).unwrap().iter().map(|item| item.1).eq(expected));
            }
        }
    }
}
