//! The columns that a node draws under `max_features`.

use std::ops::Range;

use crate::error::Result;
use crate::memory::TryVec;
use crate::random::mix;

#[derive(Default)]
pub(crate) struct Drawn {
    /// The columns, of which those dealt so far come first.
    deck: Vec<u32>,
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
        if places.start == 0 {
            self.deck.clear();
            self.deck.try_extend(read.iter().copied())?;
        }
        self.marks.scratch(columns)?.fill(false);
        for place in places {
            let pick = ((mix(!seed, place as u64) >> 32) * (read.len() - place) as u64) >> 32;
            self.deck.swap(place, place + pick as usize);
            self.marks[self.deck[place] as usize] = true;
        }
        Ok(())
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
