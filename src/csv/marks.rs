//! Finds the few bytes that give text its structure, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::Result;
use crate::memory::TryVec;

/// The positions, in order, of the quotes, line feeds and one more byte in a text.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    /// A bit for each byte.
    words: &'a [u64],
    index: usize,
    /// What is left of the word at `index`.
    bits: u64,
}

impl<'a> Marks<'a> {
    pub fn new(text: &[u8], other: u8, words: &'a mut Vec<u64>) -> Result<Self> {
        let words = words.scratch(text.len().div_ceil(64))?;
        dispatch!(Level::new(), simd => mark(simd, text, other, words));
        Ok(Self { words, index: 0, bits: 0 }.starting_at(0))
    }

    pub fn starting_at(self, position: usize) -> Self {
        let index = position / 64;
        let bits = self.words.get(index).map_or(0, |word| word & (u64::MAX << (position % 64)));
        Self { index, bits, ..self }
    }
}

impl Iterator for Marks<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.index += 1;
            self.bits = *self.words.get(self.index)?;
        }
        let position = self.index * 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(position)
    }
}

#[inline(always)]
fn mark<S: Simd>(simd: S, text: &[u8], other: u8, words: &mut [u64]) {
    let (blocks, tail) = text.as_chunks::<64>();
    for (block, word) in blocks.iter().zip(&mut *words) {
        let bytes = u8x64::from_slice(simd, block);
        *word = (bytes.simd_eq(b'"') | bytes.simd_eq(b'\n') | bytes.simd_eq(other)).to_bitmask();
    }
    if let Some(word) = words.get_mut(blocks.len()) {
        *word = tail.iter().rfold(0, |word, byte| word << 1 | u64::from([b'"', b'\n', other].contains(byte)));
    }
}
