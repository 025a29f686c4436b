//! One pass over the rows of a file. In each round some chunks are read, those read the round before are parsed,
//! and those parsed the round before are joined to the table, all at once. Joining in file order keeps codes and
//! messages the same for any number of threads.

use std::{iter, mem};

use super::batch::{Batch, RowFormat, TargetLines};
use super::codebook::Codebook;
use super::field::{Field, Reading, Tally};
use super::number::MarkVotes;
use super::source::{Chunk, Chunks, Source};
use crate::Result;
use crate::error::ensure;
use crate::limits::MAX_ROWS;
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// Reading and joining are serial, so more would not keep more threads busy.
const ROUND: usize = 24;

/// What a pass found.
pub(super) struct Body {
    pub rows: usize,
    /// Row-major.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// One for each field.
    pub tallies: Vec<Tally>,
    pub votes: MarkVotes,
    pub target_lines: TargetLines,
}

enum Task<'t, 's, 'a, 'f> {
    Join(&'t mut Body, &'t mut [Field<'f>], &'t mut [Batch]),
    Parse(&'t Chunk, &'t mut Batch),
    Read(&'t mut Chunks<'s, 'a>, &'t mut [Chunk]),
}

impl Body {
    pub fn read(
        source: &mut Source,
        format: &RowFormat,
        fields: &mut [Field],
        workers: &Workers,
    ) -> Result<Self> {
        // Spare room is never touched, so it costs less than growing would.
        let rows = (source.bytes / format.row_bytes).saturating_add(1).saturating_mul(3) / 2;
        let mut body = Self::new(rows.min(source.bytes / format.width + 1), format, fields)?;
        let (mut reading, mut parsing) = (defaults::<Chunk>()?, defaults::<Chunk>()?);
        let (mut parsed, mut joining) = (defaults::<Batch>()?, defaults::<Batch>()?);
        let mut chunks = source.chunks(format.delimiter)?;
        let (mut to_parse, mut to_join) = (0, 0);
        loop {
            let mut tasks = memory::with_capacity(ROUND + 2)?;
            tasks.push(Task::Join(&mut body, fields, &mut joining[..to_join]));
            tasks.extend(
                parsing[..to_parse].iter().zip(&mut parsed).map(|(chunk, batch)| Task::Parse(chunk, batch)),
            );
            // Threads start at the front and the middle of the list, which is where the long tasks belong.
            tasks.insert(tasks.len().div_ceil(2), Task::Read(&mut chunks, &mut reading));
            workers.map(tasks, |task| match task {
                Task::Join(body, fields, batches) => {
                    batches.iter_mut().try_for_each(|batch| body.join(batch, format, fields))
                }
                Task::Parse(chunk, batch) => batch.parse(chunk, format),
                Task::Read(chunks, empty) => empty.iter_mut().try_for_each(|chunk| chunks.fill(chunk)),
            })?;
            (to_join, to_parse) = (to_parse, reading.iter().filter(|chunk| !chunk.text.is_empty()).count());
            if to_join + to_parse == 0 {
                return Ok(body);
            }
            mem::swap(&mut reading, &mut parsing);
            mem::swap(&mut parsed, &mut joining);
        }
    }

    fn new(rows: usize, format: &RowFormat, fields: &[Field]) -> Result<Self> {
        let mut tallies = memory::with_capacity(fields.len())?;
        for field in fields {
            tallies.push(Tally { codebook: Codebook::starting_with(field.known_names)?, words: 0 });
        }
        let targets = usize::from(format.has_target);
        Ok(Self {
            rows: 0,
            x: memory::with_capacity(rows.saturating_mul(fields.len() - targets))?,
            y: memory::with_capacity(rows * targets)?,
            tallies,
            votes: MarkVotes::default(),
            target_lines: TargetLines::default(),
        })
    }

    fn join(&mut self, batch: &mut Batch, format: &RowFormat, fields: &mut [Field]) -> Result<()> {
        let mut codes = Vec::new();
        for (text, entry) in batch.texts.iter() {
            let (field, tally) = (&mut fields[entry.field], &mut self.tallies[entry.field]);
            codes.try_push(field.value_of(tally, text, entry.cells, entry.first_line, format.mark)?)?;
        }
        let text_fields =
            memory::collect((0..fields.len()).filter(|&at| fields[at].reading == Reading::Text))?;
        let features = fields.len() - usize::from(format.has_target);
        let rows = batch.values().len() / fields.len();
        self.rows += rows;
        ensure!(self.rows <= MAX_ROWS, Limit, "more than the limit of {MAX_ROWS} rows");
        self.x.try_reserve(rows * features)?;
        for row in batch.values().chunks_exact(fields.len()) {
            let start = self.x.len();
            self.x.extend_from_slice(&row[..features]);
            self.y.try_extend(row.get(features).copied())?;
            for &field in text_fields.iter().filter(|&&field| !row[field].is_nan()) {
                if let Some(cell) = self.x.get_mut(start + field).or(self.y.last_mut()) {
                    *cell = codes[row[field] as usize];
                }
            }
        }
        self.votes.merge(mem::take(&mut batch.votes));
        let (lines, later) = (&mut self.target_lines, batch.target_lines);
        lines.missing = lines.missing.or(later.missing);
        lines.not_whole = lines.not_whole.or(later.not_whole);
        Ok(())
    }

    /// The cells of a field that have a value.
    pub fn count_values(&self, field: usize) -> usize {
        let features = self.x.len() / self.rows.max(1);
        let (values, stride) = if field < features { (&self.x[field..], features) } else { (&self.y[..], 1) };
        values.iter().step_by(stride).filter(|value| !value.is_nan()).count()
    }
}

fn defaults<T: Default>() -> Result<Vec<T>> {
    memory::collect(iter::repeat_with(T::default).take(ROUND))
}
