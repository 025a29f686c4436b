//! Class labels, to class indices.

use std::ops::Range;

use ndarray::ArrayView1;

use crate::error::{Result, ensure};
use crate::limits::MAX_CLASSES;
use crate::memory::{self, TryVec};

/// Remembers recent answers about labels, since a search for each row would cost more than a small fit.
struct LabelCache([Option<(i32, u16)>; 256]);

impl LabelCache {
    fn new() -> Self {
        Self([None; 256])
    }

    #[inline]
    fn get_or(&mut self, label: i32, find: impl FnOnce() -> u16) -> u16 {
        match &mut self.0[label as u8 as usize] {
            Some((known, answer)) if *known == label => *answer,
            slot => slot.insert((label, find())).1,
        }
    }
}

/// In rising order.
pub(super) fn distinct_labels(y: ArrayView1<i32>) -> Result<Vec<i32>> {
    let mut labels = memory::with_capacity(y.len().min(MAX_CLASSES + 1))?;
    let mut seen = LabelCache::new();
    for &label in y {
        seen.get_or(label, || {
            if let Err(place) = labels.binary_search(&label) {
                labels.insert(place, label);
            }
            0
        });
        ensure!(
            labels.len() <= MAX_CLASSES,
            Limit,
            "y has more than {MAX_CLASSES} distinct labels, the limit on classes; if y is a quantity, use regression"
        );
    }
    memory::copied(&labels)
}

/// Each label's place in `labels`, among those that are this output's `own`; past their end if it has none.
pub(super) fn class_indices(y: ArrayView1<i32>, labels: &[i32], own: Range<usize>) -> Result<Vec<u16>> {
    let mut cache = LabelCache::new();
    let mut classes = Vec::new();
    classes.try_extend(y.iter().map(|&label| {
        cache.get_or(label, || {
            labels[own.clone()].binary_search(&label).map_or(labels.len(), |place| own.start + place) as u16
        })
    }))?;
    Ok(classes)
}
