//! For each node, a table of where each key leads, for trees that have splits on categories or intervals.

use super::keys::CODES;
use crate::error::{Error, Result};
use crate::memory::{self, TryVec};
use crate::tree::{Split, Test, Tree};

/// A table may have this many words for each code or interval that its split lists, and [`SPARE_WORDS`] more.
const WORDS_PER_CODE: usize = 16;
const SPARE_WORDS: usize = 128;
const BITS: usize = u32::BITS as usize;

#[derive(Clone, Copy, Debug)]
struct Table {
    start: u32,
    /// The place of this key and of every greater one.
    last: u32,
}

/// An entry is how far a key's node is past the one that [`push`](Self::push) returned.
#[derive(Debug)]
pub(super) struct Tables {
    by_node: Vec<Table>,
    words: Vec<u32>,
    /// Whether every split is in two, so that an entry is a bit and not a word.
    pub are_bits: bool,
    /// Whether every split has a table. One that has none leads to itself, as a leaf does.
    pub is_complete: bool,
}

impl Tables {
    /// Tables for `tree`, to which each node is then [added](Self::push) in turn.
    pub fn new(tree: &Tree) -> Result<Self> {
        let nodes = tree.node_count();
        let is_multiway = |split: Split| matches!(split.test, Test::Intervals(_) | Test::Categories(_));
        let are_bits = !(0..nodes).filter_map(|node| tree.split(node)).any(is_multiway);
        Ok(Self { by_node: memory::with_capacity(nodes)?, words: Vec::new(), are_bits, is_complete: true })
    }

    /// Adds the table of the next node, and returns the node that its entries count from. The keys of intervals are
    /// places among `bounds`.
    pub fn push(&mut self, tree: &Tree, bounds: &[f64]) -> Result<usize> {
        let (node, start) = (self.by_node.len(), self.words.len());
        let is_filled =
            tree.split(node).map(|split| self.fill(split, tree.children(node).start - node, bounds));
        let last = is_filled.transpose()?;
        self.is_complete &= last != Some(None);
        self.words.try_resize(self.words.len().max(start + 1), 0)?;
        let start = u32::try_from(start).map_err(|_| Error::OutOfMemory)?;
        self.by_node.try_push(Table { start, last: last.flatten().unwrap_or(0) as u32 })?;
        Ok(if self.are_bits && last.flatten().is_some() { tree.children(node).start } else { node })
    }

    /// Appends the entries of a split whose first child is `distance` past it, and returns the last key; `None` if they
    /// take too much room.
    fn fill(&mut self, split: Split, distance: usize, bounds: &[f64]) -> Result<Option<usize>> {
        let (per_word, distance) = if self.are_bits { (BITS, 0) } else { (1, distance) };
        let entry = |branch: Option<usize>| branch.map_or(0, |branch| (distance + branch) as u32);
        let room = |listed: usize| ((WORDS_PER_CODE * listed + SPARE_WORDS) * per_word).min(CODES - 2);
        // The last key and its entry, which every key has that is not listed.
        let (lists, last, usual) = match split.test {
            Test::Threshold(_) | Test::Present => ([&[][..]; 2], 1, Some(0)),
            Test::Intervals(intervals) if bounds.len() > room(intervals.len()) => return Ok(None),
            Test::Intervals(_) => ([&[][..]; 2], bounds.len() + 1, split.branch(f64::INFINITY)),
            Test::Categories(codes) => ([codes, &[]], 0, None),
            Test::Subsets { left, right, unseen } => ([left, right], 0, Some(unseen)),
        };
        let codes = lists.iter().copied().flatten();
        if !codes.clone().all(|code| (0.0..room(lists[0].len() + lists[1].len()) as f64).contains(code)) {
            return Ok(None);
        }
        let (start, last) = (self.words.len(), codes.fold(last, |last, &code| last.max(code as usize + 2)));
        let usual = entry(usual);
        self.words.try_resize(
            start + last / per_word + 1,
            if self.are_bits { usual.wrapping_neg() } else { usual },
        )?;
        let mut set = |key: usize, branch| {
            self.words[start + key / per_word] ^= (usual ^ entry(branch)) << (key % per_word)
        };
        set(0, Some(split.missing));
        match split.test {
            // Each bound stands for the values from the one before up to it.
            Test::Intervals(_) => (1..).zip(bounds).for_each(|(key, &bound)| set(key, split.branch(bound))),
            Test::Categories(codes) => {
                (0..).zip(codes).for_each(|(branch, &code)| set(code as usize + 1, Some(branch)))
            }
            _ => (0..).zip(lists).for_each(|(branch, codes)| {
                codes.iter().for_each(|&code| set(code as usize + 1, Some(branch)))
            }),
        }
        Ok(Some(last))
    }

    /// # Safety
    /// `node` must have been added, and `ARE_BITS` must be [`are_bits`](Self::are_bits).
    #[inline(always)]
    pub unsafe fn entry<const ARE_BITS: bool>(&self, node: usize, key: u64) -> usize {
        // SAFETY: the caller's promise; and each table has words for the places up to its last.
        unsafe {
            let Table { start, last } = *self.by_node.get_unchecked(node);
            let place = key.min(last.into()) as usize;
            (match ARE_BITS {
                true => self.words.get_unchecked(start as usize + place / BITS) >> (place % BITS) & 1,
                false => *self.words.get_unchecked(start as usize + place),
            }) as usize
        }
    }
}
