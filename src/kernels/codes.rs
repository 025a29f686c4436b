//! Columns of few distinct values. They need no sort: a row keeps a one-byte code, and nodes count the codes.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::lanes::set_bits;
use crate::data::Value;
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes};
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// The most distinct values of a coded column. Past it, a small node would walk more empty bins than rows.
pub(crate) const MAX_VALUES: usize = 32;
/// A bin for each value, after bin 0 for the missing ones.
pub(crate) const MAX_BINS: usize = MAX_VALUES + 1;
/// Slots are 16 bits, and padding needs some too.
pub(crate) const MAX_CODED_COLUMNS: usize = 1900;
const CHUNK: usize = 64;

pub(crate) struct Coded {
    /// By row: 0 for a missing value, and otherwise numbered as the values first appeared.
    pub codes: Vec<u8>,
    bin_of_code: [u8; MAX_BINS],
    values: Vec<f64>,
    /// The slot of bin 0; later bins are [`LANES`] apart.
    pub first_slot: usize,
    /// Its place in [`Slots::banks`].
    pub bank: usize,
}

impl Coded {
    /// Codes a column, unless it has more than `limit` distinct values.
    pub fn from_values<T: Value>(level: Level, column: &[T], limit: usize) -> Result<Option<Self>> {
        let mut known = [T::default(); MAX_VALUES];
        let mut count = 0;
        let mut codes = Vec::new();
        let (chunks, tail) = column.as_chunks::<CHUNK>();
        let mut padded = [column[0]; CHUNK];
        padded[..tail.len()].copy_from_slice(tail);
        for (index, chunks) in [&chunks[..chunks.len().min(1)], &chunks[chunks.len().min(1)..], &[padded]]
            .into_iter()
            .enumerate()
        {
            // Most other columns are found out by their first chunk, before anything large is allocated.
            codes.try_reserve_exact(if index == 0 { CHUNK } else { (column.len() + CHUNK) - codes.len() })?;
            if !dispatch!(level, _ => code_chunks(chunks, &mut known[..limit], &mut count, &mut codes)) {
                return Ok(None);
            }
        }
        codes.truncate(column.len());
        let known = &known[..count];
        let mut bin_of_code = [0; MAX_BINS];
        let mut values = memory::filled(count, 0.0)?;
        for (code, value) in known.iter().enumerate() {
            let rank = known.iter().filter(|other| *other < value).count();
            bin_of_code[code + 1] = rank as u8 + 1;
            values[rank] = (*value).into() + 0.0;
        }
        Ok(Some(Self { codes, bin_of_code, values, first_slot: 0, bank: 0 }))
    }

    /// A column whose codes are its bins, and whose values are 0, 1, 2 and so on.
    pub fn from_bins(codes: Vec<u8>, values: usize) -> Result<Self> {
        let values = memory::collect((0..values).map(|value| value as f64))?;
        Ok(Self {
            codes,
            bin_of_code: std::array::from_fn(|code| if code <= values.len() { code as u8 } else { 0 }),
            values,
            first_slot: 0,
            bank: 0,
        })
    }

    #[inline]
    pub fn bin_of(&self, code: u8) -> usize {
        self.bin_of_code[usize::from(code)].into()
    }

    /// The rising values of bins 1, 2 and so on.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn bins(&self) -> usize {
        self.values.len() + 1
    }

    fn slot(&self, code: u8) -> u16 {
        (self.first_slot + LANES * self.bin_of(code)) as u16
    }

    /// The code of nearly all rows, if a sample shows one. The choice affects speed alone.
    fn usual_code(&self) -> Option<u8> {
        let mut counts = [0; MAX_BINS];
        let sample = self.codes.iter().step_by(self.codes.len() / 128 + 1);
        sample.clone().for_each(|&code| counts[usize::from(code)] += 1);
        counts.iter().position(|&count| 8 * count >= 7 * sample.len()).map(|code| code as u8)
    }
}

/// Appends the chunks' codes, adding to the `count` values in `known`. Returns false if they do not fit.
#[inline(always)]
fn code_chunks<T: Value>(
    chunks: &[[T; CHUNK]],
    known: &mut [T],
    count: &mut usize,
    codes: &mut Vec<u8>,
) -> bool {
    for chunk in chunks {
        let mut found = [0u32; CHUNK];
        for (code, known) in (1..).zip(&known[..*count]) {
            for (found, value) in found.iter_mut().zip(chunk) {
                *found = if value == known { code } else { *found };
            }
        }
        let is_new = |code: u32, value: T| (code == 0) & !value.narrow().is_nan();
        if found.iter().zip(chunk).fold(false, |any, (&code, &value)| any | is_new(code, value)) {
            for (found, &value) in found.iter_mut().zip(chunk).filter(|(code, value)| is_new(**code, **value))
            {
                let place = known[..*count].iter().position(|&known| known == value).unwrap_or(*count);
                let Some(slot) = known.get_mut(place) else { return false };
                (*slot, *found, *count) = (value, place as u32 + 1, (*count).max(place + 1));
            }
        }
        codes.extend(found.iter().map(|&code| code as u8));
    }
    true
}

/// Up to [`LANES`] coded columns whose bins lie side by side in a histogram.
pub(crate) struct Bank {
    pub columns: Vec<usize>,
    /// Its bins' places among all the banks' bins.
    pub bins: Range<usize>,
    /// Whether its columns are split by thresholds.
    pub is_ordered: bool,
    /// For each column, a bin that [`Slots`] leaves out, because it holds whatever the others do not.
    /// Negative for a column that has none.
    pub implied_bins: Lanes,
    pub has_implied_bins: bool,
}

impl Bank {
    #[inline]
    pub fn first_slot(&self, lane: usize) -> usize {
        self.bins.start * LANES + lane
    }
}

/// For each row, the histogram slots that it counts in.
#[derive(Default)]
pub(crate) struct Slots {
    banks: Vec<Bank>,
    /// Rows by `width`. Short rows are padded with slots past the banks'.
    by_row: Vec<u16>,
    width: usize,
    /// A histogram layer's length, in groups of [`LANES`] slots; every slot is inside it.
    layer_len: usize,
}

impl Slots {
    /// Lays out `coded`, which are triples of whether it is ordered, a column's index, and its codes.
    pub(crate) fn new(
        mut coded: Vec<(bool, usize, &mut Coded)>,
        rows: usize,
        workers: &Workers,
    ) -> Result<Self> {
        if coded.is_empty() {
            return Ok(Self::default());
        }
        coded.sort_unstable_by_key(|(is_ordered, column, codes)| (*is_ordered, codes.bins(), *column));
        let (mut banks, mut bins) = (Vec::new(), 0);
        let (mut dense, mut sparse) = (Vec::new(), Vec::new());
        for members in coded.chunk_by_mut(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks_mut(LANES)) {
            let mut bank = Bank {
                columns: memory::collect(members.iter().map(|member| member.1))?,
                bins: bins..bins + members[members.len() - 1].2.bins(),
                is_ordered: members[0].0,
                implied_bins: [-1.0; LANES],
                has_implied_bins: false,
            };
            for (lane, (_, _, codes)) in members.iter_mut().enumerate() {
                (codes.first_slot, codes.bank) = (bank.first_slot(lane), banks.len());
                let usual = codes.usual_code();
                bank.implied_bins[lane] =
                    usual.map_or(-1.0, |code| codes.bin_of_code[usize::from(code)].into());
                bank.has_implied_bins |= usual.is_some();
                match usual {
                    Some(code) => sparse.try_push((&**codes, code))?,
                    None => dense.try_push(&**codes)?,
                }
            }
            bins = bank.bins.end;
            banks.try_push(bank)?;
        }
        let padding = most_unusual(&sparse, rows, workers.level())?;
        let width = dense.len() + padding;
        let mut by_row = memory::zeroed(rows * width)?;
        if width > 0 {
            let share = rows.div_ceil(workers.threads()).next_multiple_of(BLOCK);
            workers.map(by_row.chunks_mut(share * width).enumerate(), |(index, part)| {
                for (block, slots) in part.chunks_mut(BLOCK * width).enumerate() {
                    workers.check()?;
                    let first_row = index * share + block * BLOCK;
                    dispatch!(workers.level(), simd => fill_block(simd, &dense, &sparse, first_row, width, bins * LANES, slots));
                }
                Ok(())
            })?;
        }
        Ok(Self { banks, by_row, width, layer_len: bins + padding.div_ceil(LANES) })
    }

    /// Those that are not ordered come first.
    #[inline]
    pub fn banks(&self) -> &[Bank] {
        &self.banks
    }

    /// The slots of one row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(super) fn layer_len(&self) -> usize {
        self.layer_len
    }

    /// Adds each row's amount to its slots in `layer`.
    #[inline(always)]
    pub(super) fn add_amounts(&self, rows: &[u32], amounts: impl Iterator<Item = f64>, layer: &mut [f64]) {
        assert_eq!(layer.len(), self.layer_len * LANES);
        for (&row, amount) in rows.iter().zip(amounts) {
            let mut add = |slot: &u16| {
                debug_assert!(usize::from(*slot) < layer.len());
                // SAFETY: `new` kept every slot inside a layer of the length asserted above.
                unsafe { *layer.get_unchecked_mut(usize::from(*slot)) += amount };
            };
            let (fours, rest) = self.by_row[row as usize * self.width..][..self.width].as_chunks::<4>();
            fours.iter().for_each(|four| four.iter().for_each(&mut add));
            rest.iter().for_each(add);
        }
    }
}

/// Rows whose slots are filled together, while they are in cache.
const BLOCK: usize = 4 * CHUNK;

/// The most sparse columns in which one row has an unusual code.
fn most_unusual(sparse: &[(&Coded, u8)], rows: usize, level: Level) -> Result<usize> {
    let mut counts = memory::zeroed::<u16>(if sparse.is_empty() { 0 } else { rows })?;
    for &(column, usual) in sparse {
        dispatch!(level, _ => for (count, &code) in counts.iter_mut().zip(&column.codes) {
            *count += u16::from(code != usual);
        });
    }
    Ok(counts.into_iter().max().map_or(0, usize::from))
}

#[inline(always)]
fn fill_block<S: Simd>(
    simd: S,
    dense: &[&Coded],
    sparse: &[(&Coded, u8)],
    first_row: usize,
    width: usize,
    first_padding: usize,
    slots: &mut [u16],
) {
    let rows = first_row..first_row + slots.len() / width;
    for (place, column) in dense.iter().enumerate() {
        let mut slot_of_code = [0; 256];
        (0..column.bins()).for_each(|code| slot_of_code[code] = column.slot(code as u8));
        for (row, &code) in slots.chunks_exact_mut(width).zip(&column.codes[rows.clone()]) {
            row[place] = slot_of_code[usize::from(code)];
        }
    }
    // Each place has its own padding slot, so that adding to one does not wait for the last.
    for place in dense.len()..width {
        slots
            .chunks_exact_mut(width)
            .for_each(|row| row[place] = (first_padding + place - dense.len()) as u16);
    }
    let mut filled = [dense.len() as u16; BLOCK];
    for &(column, usual) in sparse {
        let codes = &column.codes[rows.clone()];
        let mut note = |row: usize| {
            slots[row * width + usize::from(filled[row])] = column.slot(codes[row]);
            filled[row] += 1;
        };
        let (chunks, _) = codes.as_chunks::<CHUNK>();
        for (index, chunk) in chunks.iter().enumerate() {
            let unusual = u8x64::load_array_ref(simd, chunk).simd_ne(usual).to_bitmask();
            set_bits(unusual).for_each(|row| note(index * CHUNK + row));
        }
        (chunks.len() * CHUNK..codes.len()).filter(|&row| codes[row] != usual).for_each(note);
    }
}
