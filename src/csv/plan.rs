//! How a file is to be read: guessed from its first rows, and corrected when later rows disagree.

use ndarray::Array2;

use super::batch::RowFormat;
use super::columns::{Names, Positions};
use super::field::{Field, Reading, holds_categories};
use super::header::Top;
use super::number::{MarkVotes, is_word, usual_mark};
use super::pass::Body;
use super::record::Record;
use super::source::Source;
use super::{Known, Options, Table, TargetKind, TargetValues};
use crate::error::ensure;
use crate::workers::Workers;
use crate::{Column, ColumnKind, Error, Result, Schema, memory};

pub(super) struct Plan<'a> {
    format: RowFormat<'a>,
    /// The features, and then the target if there is one.
    fields: Vec<Field<'a>>,
    target_kind: TargetKind,
    known: Option<&'a Known>,
}

impl<'a> Plan<'a> {
    pub fn new(top: &Top<'a>, delimiter: u8, options: &Options, known: Option<&'a Known>) -> Result<Self> {
        let Positions { mut features, target, width } = Positions::choose(top, &options.target, known)?;
        let mut declared = declared_kinds(top, width, options, known)?;
        if known.is_none()
            && matches!(features[..], [0, _, ..])
            && declared[0].is_none()
            && top.has_row_labels()?
        {
            features.remove(0);
        }
        // A header of numbers could equal a row of data.
        let header = top.header.filter(|header| header.cells().any(is_word));
        let is_header = |row: &Record| header.is_some_and(|header| row.repeats(header));
        let rows = memory::collect(top.rows.iter().filter(|row| row.len() >= width && !is_header(row)))?;
        let mut fields = memory::with_capacity(features.len() + 1)?;
        for (index, &position) in features.iter().chain(&target).enumerate() {
            let is_target = index == features.len();
            let earlier = known.and_then(|known| match known.schema.columns.get(index) {
                Some(column) if column.kind == ColumnKind::Numeric => Some(&[][..]),
                Some(column) => Some(&column.categories[..]),
                None => known.has_target.then_some(&known.schema.class_names[..]),
            });
            let kind = &mut declared[position];
            if is_target && options.target_kind == TargetKind::Numbers {
                *kind = Some(ColumnKind::Numeric);
            }
            let is_text = match (earlier, *kind) {
                (_, Some(kind)) => kind == ColumnKind::Categorical,
                (Some(names), None) => !names.is_empty(),
                (None, None) => rows.iter().any(|row| is_word(row.cell(position))),
            };
            fields.push(Field {
                position,
                name: top.name(position),
                is_target,
                reading: if is_text { Reading::Text } else { Reading::Numbers },
                guessed: earlier.is_none() && kind.is_none(),
                known_names: earlier.filter(|_| is_text).unwrap_or_default(),
                first_word: None,
            });
        }
        let mut votes = MarkVotes::default();
        for field in fields.iter().filter(|field| field.reading == Reading::Numbers) {
            rows.iter().for_each(|row| votes.add(row, field.position, delimiter));
        }
        let mark = options.decimal_mark.or(votes.winner());
        let format = RowFormat {
            delimiter,
            mark: mark.unwrap_or(usual_mark(delimiter)),
            mark_guessed: mark.is_none(),
            header,
            first_line: top.rows[0].line,
            width,
            row_bytes: top.rows.iter().map(Record::bytes).sum::<usize>() / top.rows.len(),
            fields: memory::collect(fields.iter().map(|field| (field.position, field.reading)))?,
            has_target: target.is_some(),
        };
        Ok(Self { format, fields, target_kind: options.target_kind, known })
    }

    pub fn target_position(&self) -> Option<usize> {
        self.target().map(|field| field.position)
    }

    fn target(&self) -> Option<&Field<'a>> {
        self.fields.last().filter(|field| field.is_target)
    }

    /// Takes one pass, and one more each if the decimal mark or some columns' kinds were guessed wrong.
    pub fn read(mut self, source: &mut Source, workers: &Workers) -> Result<Table> {
        loop {
            let body = Body::read(source, &self.format, &mut self.fields, workers)?;
            ensure!(body.rows > 0, Csv, "the file has no rows of data");
            if !self.correct_mark(&body)? && !self.correct_kinds(&body)? {
                return self.finish(body);
            }
        }
    }

    /// Returns whether the mark changed.
    fn correct_mark(&mut self, body: &Body) -> Result<bool> {
        let format = &mut self.format;
        if !std::mem::take(&mut format.mark_guessed) {
            return Ok(false);
        }
        let mark = body.votes.decide(format.delimiter)?;
        if mark == format.mark {
            return Ok(false);
        }
        format.mark = mark;
        self.fields.iter_mut().for_each(|field| field.first_word = None);
        Ok(true)
    }

    /// Returns whether some column is now to be read as text. Fails on a word among numbers.
    fn correct_kinds(&mut self, body: &Body) -> Result<bool> {
        let mut changed = false;
        for (index, (field, tally)) in self.fields.iter_mut().zip(&body.tallies).enumerate() {
            match field.reading {
                Reading::Numbers if tally.words == 0 => {}
                Reading::Numbers if field.may_be_text(tally, body.count_values(index)) => {
                    field.reading = Reading::Text;
                    self.format.fields[index].1 = Reading::Text;
                    changed = true;
                }
                Reading::Text if !field.guessed || holds_categories(&tally.codebook, self.format.mark) => {}
                _ => field.refuse_words()?,
            }
        }
        Ok(changed)
    }

    fn finish(self, mut body: Body) -> Result<Table> {
        let y = self.target_values(&mut body)?;
        let features = self.fields.len() - usize::from(self.format.has_target);
        let mut schema = match self.known {
            Some(known) => known.schema.try_clone()?,
            None => Schema { columns: memory::filled(features, Column::default())?, ..Schema::default() },
        };
        for (index, (field, tally)) in self.fields.iter().zip(body.tallies).enumerate() {
            let (name, names) = match schema.columns.get_mut(index) {
                Some(column) => {
                    if field.reading == Reading::Text {
                        column.kind = ColumnKind::Categorical;
                    }
                    (&mut column.name, &mut column.categories)
                }
                None => (&mut schema.target, &mut schema.class_names),
            };
            if name.is_empty() {
                *name = memory::string(field.name)?;
            }
            if field.reading == Reading::Text {
                *names = tally.codebook.names;
            }
        }
        let x = Array2::from_shape_vec((body.rows, features), body.x);
        Ok(Table { x: x.map_err(|error| Error::Shape(error.to_string()))?, y, schema })
    }

    fn target_values(&self, body: &mut Body) -> Result<TargetValues> {
        let Some(field) = self.target() else { return Ok(TargetValues::None) };
        let values = std::mem::take(&mut body.y);
        if let Some(line) = body.target_lines.missing {
            // Rows to predict often keep the target's column, with nothing in it.
            let is_blank = self.known.is_some() && values.iter().all(|value| value.is_nan());
            ensure!(is_blank, Csv, "{}: the target is missing", field.place(line));
            return Ok(TargetValues::None);
        }
        match (self.target_kind, body.target_lines.not_whole) {
            (TargetKind::Numbers, _) | (TargetKind::Auto, Some(_)) => Ok(TargetValues::Numbers(values)),
            (_, None) => Ok(TargetValues::Labels(memory::collect(values.iter().map(|&label| label as i32))?)),
            (TargetKind::Labels, Some(line)) => Err(Error::Csv(format!(
                "{}: a label must be text or a whole number of 32 bits; read the target as numbers, or list it as \
                 categorical",
                field.place(line)
            ))),
        }
    }
}

/// The kind that the options give each position. They hold for the first file, which sets the kinds of the rest.
fn declared_kinds(
    top: &Top,
    width: usize,
    options: &Options,
    known: Option<&Known>,
) -> Result<Vec<Option<ColumnKind>>> {
    let mut kinds = memory::filled(width, None)?;
    if known.is_some() || (options.categorical.is_empty() && options.numeric.is_empty()) {
        return Ok(kinds);
    }
    let names = Names::of(top)?;
    for column in &options.categorical {
        kinds[names.position(column, "categorical")?] = Some(ColumnKind::Categorical);
    }
    for column in &options.numeric {
        let position = names.position(column, "numeric")?;
        let earlier = kinds[position].replace(ColumnKind::Numeric);
        ensure!(
            earlier != Some(ColumnKind::Categorical),
            Parameter,
            "column {position} is listed as both categorical and numeric"
        );
    }
    Ok(kinds)
}
