//! The first records of a file, and the delimiter that they show.

use super::number::is_number;
use super::record::{Record, Records, Scratch};
use super::source::{BLOCK, Chunk, Source};
use crate::memory::TryVec;
use crate::{Error, Result};

/// Those that are least likely to stand inside a cell come last, and win a tie.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const MOST_RECORDS: usize = 500;
/// However long they are.
const FEWEST_RECORDS: usize = 10;

pub(super) struct Head {
    pub delimiter: u8,
    pub records: Vec<Record>,
    /// What cut the records short.
    fault: Option<Error>,
}

impl Head {
    /// Has at least one record.
    pub fn read(source: &mut Source, delimiter: Option<u8>) -> Result<Self> {
        let mut best = Self::split_at(source, delimiter.unwrap_or(b','))?;
        if delimiter.is_none() {
            let mut best_fit = best.fit();
            for other in DELIMITERS.into_iter().filter(|&other| other != b',') {
                let head = Self::split_at(source, other)?;
                let fit = head.fit();
                if fit > best_fit {
                    (best, best_fit) = (head, fit);
                }
            }
        }
        // Text in UTF-16 has a NUL in each ASCII character, and most binary formats have some near the start.
        if best.records.iter().take(2).flat_map(Record::cells).any(|cell| cell.contains(&0)) {
            return Err(Error::Csv(
                "the file is not text, or is UTF-16 with no byte-order mark; save it as CSV, or set the encoding"
                    .into(),
            ));
        }
        match best.fault.take() {
            Some(fault) => Err(fault),
            None if best.records.is_empty() => Err(Error::Csv("the file is empty".into())),
            None => Ok(best),
        }
    }

    fn split_at(source: &mut Source, delimiter: u8) -> Result<Self> {
        let mut head = Self { delimiter, records: Vec::new(), fault: None };
        let (mut chunks, mut chunk, mut bytes) = (source.chunks(delimiter)?, Chunk::default(), 0);
        let mut scratch = Scratch::default();
        while head.records.len() < if bytes < 2 * BLOCK { MOST_RECORDS } else { FEWEST_RECORDS } {
            match chunks.fill(&mut chunk) {
                Err(fault @ Error::Csv(_)) => head.fault = Some(fault),
                other => other?,
            }
            if head.fault.is_some() || chunk.text.is_empty() {
                break;
            }
            bytes += chunk.text.len();
            let mut records = Records::new(&chunk, delimiter, &mut scratch)?;
            while let Some(record) = records.read()?.filter(|_| head.records.len() < MOST_RECORDS) {
                head.records.try_push(record.try_clone()?)?;
            }
        }
        Ok(head)
    }

    /// How well the delimiter explains the records; greater is better. Equal widths are not asked for, since a
    /// ragged row should be reported and not explained away.
    fn fit(&self) -> Option<impl PartialOrd + use<>> {
        let split = || self.records.iter().filter(|record| record.len() > 1);
        if 2 * split().count() < self.records.len() && self.records.last()?.len() == 1 {
            return None;
        }
        let is_clean = |cell: &[u8]| !cell.iter().any(|byte| DELIMITERS.contains(byte)) || is_number(cell);
        let clean_records = split().filter(|record| record.cells().all(is_clean)).count();
        let cells = || split().flat_map(Record::cells);
        let share_of_numbers = cells().filter(|cell| is_number(cell)).count() as f64 / cells().count() as f64;
        let rank = DELIMITERS.iter().position(|&delimiter| delimiter == self.delimiter);
        (split().count() > 0).then_some((clean_records + split().count(), share_of_numbers, rank))
    }
}
