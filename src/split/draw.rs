//! The columns that a node draws under `max_features`.

use std::ops::Range;

use crate::error::Result;
use crate::kernels::stretches::Stretch;
use crate::memory::{self, TryVec};
use crate::random::mix;

/// It serves one tree.
#[derive(Default)]
pub(crate) struct Drawn {
    /// The columns, of which those dealt so far come first.
    deck: Vec<u32>,
    /// By place of the deck that was dealt, the place that it changed with.
    picks: Vec<u32>,
    /// The places of the columns that are drawn.
    places: Range<usize>,
    /// By column; empty when every column is drawn.
    marks: Vec<bool>,
}

impl Drawn {
    /// Draws the columns at these `places` of a shuffle of `read` that depends only on `seed`. The places before them
    /// must have been dealt.
    #[inline]
    pub fn deal(&mut self, seed: u64, read: &[u32], columns: usize, places: Range<usize>) -> Result<()> {
        if places.len() == read.len() {
            return Ok(());
        }
        // Only what the last draw did is undone, so that a draw costs nothing for the other columns.
        if self.deck.is_empty() {
            (self.deck, self.marks) = (memory::copied(read)?, memory::zeroed(columns)?);
        }
        let earlier = std::mem::replace(&mut self.places, places.clone());
        self.deck[earlier].iter().for_each(|&column| self.marks[column as usize] = false);
        if places.start == 0 {
            self.picks
                .drain(..)
                .enumerate()
                .rev()
                .for_each(|(place, pick)| self.deck.swap(place, pick as usize));
        }
        for place in places {
            let pick = ((mix(!seed, place as u64) >> 32) * (read.len() - place) as u64) >> 32;
            self.picks.try_push(place as u32 + pick as u32)?;
            self.deck.swap(place, place + pick as usize);
            self.marks[self.deck[place] as usize] = true;
        }
        Ok(())
    }

    /// Whether any of the `stretches` is of a drawn column.
    pub fn has_any(&self, stretches: &[Stretch]) -> bool {
        let drawn = &self.deck[self.places.clone()];
        if drawn.is_empty() || 8 * drawn.len() > stretches.len() {
            return stretches.iter().any(|stretch| self.has(stretch.column()));
        }
        drawn
            .iter()
            .any(|&column| stretches.binary_search_by_key(&(column as usize), |own| own.column()).is_ok())
    }

    /// Becomes the columns of `drawn` that have this `direction`.
    pub fn select(&mut self, drawn: &Self, directions: &[f64], direction: f64) -> Result<()> {
        self.marks.clear();
        self.marks.try_extend(
            directions.iter().enumerate().map(|(column, &own)| own == direction && drawn.has(column)),
        )
    }

    #[inline(always)]
    pub fn has(&self, column: usize) -> bool {
        self.marks.get(column).is_none_or(|&is_drawn| is_drawn)
    }
}
