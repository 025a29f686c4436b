//! A file whose header and layout are known, and the table that it gives.

use ndarray::Array2;

use super::field::{Field, Reading};
use super::header::{Top, doubt};
use super::layout::{Layout, positions};
use super::number::{is_whole, is_word, shown_mark, usual_mark};
use super::options::{Options, TargetKind};
use super::record::{Delimiter, Record, line_at, place};
use super::rows::{Format, Rows, replace_keys};
use super::table::{Table, TargetValues};
use super::values::{Cells, holds_numbers};
use crate::ColumnKind::{Categorical, Identifier, Numeric};
use crate::data::number::is_missing;
use crate::data::words::{Words, shown};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{Column, Error, Result, Schema};

pub(super) struct File<'a> {
    pub text: &'a [u8],
    pub top: &'a Top<'a>,
    pub layout: &'a Layout,
    pub options: &'a Options,
    /// What earlier files, or a model, have settled.
    pub known: Option<&'a Schema>,
    /// Whether that includes if the target is text.
    pub knows_target: bool,
}

impl File<'_> {
    pub fn read(&self, delimiter: Delimiter, workers: &Workers) -> Result<Table> {
        let Self { text, top, layout, .. } = *self;
        // A header of numbers could equal a row of data, and one that is unsure may be a row of data.
        let header = top.header.filter(|header| !top.header_is_unsure && header.cells().any(is_word));
        let (start, width) = (top.start, layout.width);
        let mut head = memory::collect(top.rows.iter().filter(|row| row.len() >= width))?;
        head.retain(|row| !header.is_some_and(|header| row.repeats(header)));
        let mut fields = self.fields(&head)?;
        let numeric = fields.iter().filter(|field| field.holds_numbers);
        let numbers = numeric.flat_map(|field| head.iter().map(|row| row.cell(field.position)));
        let mark = self.options.decimal_mark.or_else(|| shown_mark(numbers));
        // Rows to predict must each get their answer, but spreadsheets leave empty rows among those to train on.
        let is_blank = |at| self.known.is_some() && head.iter().all(|row| is_missing(row.bytes(at)));
        let keeps_empty_rows = layout.target.is_none_or(is_blank);
        let format = Format { text, start, delimiter, mark, header, width, keeps_empty_rows };
        let rows = format.read(&mut fields, workers)?;
        let line = || line_at(text, top.first().span.start);
        ensure!(!rows.cells.is_empty(), Csv, "no rows of data follow the header on line {}", line());

        let numeric = fields.iter().zip(&rows.texts).filter(|(field, _)| field.holds_numbers);
        let numbers = numeric.flat_map(|(_, texts)| texts.names.iter().map(String::as_str));
        let mark = mark.or_else(|| shown_mark(numbers));
        self.table(&fields, rows, mark.unwrap_or(usual_mark(delimiter)), mark.is_none())
    }

    /// The features, and then the target if there is one. `head` is the first rows.
    fn fields(&self, head: &[&Record]) -> Result<Vec<Field>> {
        let Self { top, layout, options, known, .. } = *self;
        // The first file sets the kinds of the rest.
        let listed = |columns, role| positions(top, if known.is_none() { columns } else { &[] }, role);
        let categorical = listed(&options.categorical, "categorical")?;
        let numeric = listed(&options.numeric, "numeric")?;
        let mut fields = Vec::new();
        for (index, position) in layout.features.iter().copied().chain(layout.target.map(Some)).enumerate() {
            let (is_target, position) = (index == layout.features.len(), position.unwrap_or(layout.width));
            let is_listed = |list: &[usize]| list.binary_search(&position).is_ok();
            let is_both = is_listed(&categorical) && is_listed(&numeric);
            ensure!(!is_both, Parameter, "column {position} is listed as both categorical and numeric");
            let kind = match known {
                _ if is_target && options.target_kind == TargetKind::Numbers => Some(Numeric),
                Some(_) if is_target && !self.knows_target => None,
                Some(schema) if is_target && schema.class_names.is_empty() => Some(Numeric),
                Some(_) if is_target => Some(Categorical),
                Some(schema) if holds_numbers(&schema.columns[index]) => Some(Numeric),
                Some(schema) => Some(schema.columns[index].kind),
                None if is_listed(&categorical) => Some(Categorical),
                None => is_listed(&numeric).then_some(Numeric),
            };
            let has_word = || head.iter().any(|row| is_word(row.cell(position)));
            let holds_numbers = kind.map_or_else(|| !has_word(), |kind| kind == Numeric);
            let reading = match (holds_numbers, is_target) {
                (true, true) => Reading::Target { whole: options.target_kind == TargetKind::Labels },
                (true, false) => Reading::Numbers,
                (false, _) if kind == Some(Identifier) => Reading::Nothing,
                (false, _) => Reading::Keys,
            };
            fields.try_push(Field { position, kind, holds_numbers, reading })?;
        }
        Ok(fields)
    }

    fn table(&self, fields: &[Field], rows: Rows, mark: u8, mark_is_guess: bool) -> Result<Table> {
        let Rows { cells: mut x, texts } = rows;
        let (rows, features) = (x.len() / fields.len(), self.layout.features.len());
        let mut schema = match self.known {
            Some(schema) => schema.try_clone()?,
            None => Schema { columns: memory::filled(features, Column::default())?, ..Schema::default() },
        };
        let (mut values, mut orders) = (memory::with_capacity(fields.len())?, Vec::new());
        for (index, (field, texts)) in fields.iter().zip(texts).enumerate() {
            let name = self.top.name(field.position);
            let column = schema.columns.get_mut(index);
            let own_name = column.map_or(&mut schema.target, |column| &mut column.name);
            if own_name.is_empty() {
                *own_name = memory::string(name)?;
            }
            if field.reading != Reading::Keys {
                values.push(Vec::new());
                continue;
            }
            let names = memory::collect(texts.names.iter().map(String::as_str))?;
            let place = |key: usize| place(self.text, texts.offsets[key], field.position, name);
            let again = names.iter().position(|&text| text == name && !name.is_empty());
            if let Some(key) = again.filter(|_| self.top.header_is_unsure) {
                return Err(doubt(&format!("{}: {} is in the first line too", place(key), shown(name))));
            }
            let words = Words { names: &names, counts: &texts.counts, rows, place: &place };
            let cells = Cells { words, mark, mark_is_guess };
            values.push(match schema.columns.get_mut(index) {
                Some(column) if self.known.is_some() => cells.values(column, schema.date_order)?,
                Some(column) => {
                    let (values, order) = cells.first_values(column, field.kind)?;
                    orders.try_extend(order)?;
                    values
                }
                None => self.target_values(&cells, field, &mut schema.class_names)?,
            });
        }
        if let Some(&order) = orders.first() {
            schema.date_order = orders.iter().all(|&other| other == order).then_some(order);
        }
        replace_keys(&mut x, &values)?;
        let y = self.take_target(&mut x, features)?;
        let x = Array2::from_shape_vec((rows, features), x);
        Ok(Table { x: x.map_err(|error| Error::Shape(error.to_string()))?, y, schema })
    }

    fn target_values(&self, cells: &Cells, field: &Field, classes: &mut Vec<String>) -> Result<Vec<f64>> {
        let words = &cells.words;
        // Rows to predict often keep the target's column, with nothing in it.
        let is_blank = |name: &str| is_missing(name.as_bytes()) && !classes.iter().any(|class| class == name);
        if self.known.is_some() && words.names.iter().all(|name| is_blank(name)) {
            return memory::filled(words.names.len(), f64::NAN);
        }
        let values = match field.kind {
            Some(Categorical) if !classes.is_empty() => words.labels(classes)?,
            Some(Categorical) => Words { names: &cells.spellings(true)?, ..*words }.labels(classes)?,
            None if cells.first_word().is_some() => {
                cells.check_for_slip()?;
                Words { names: &cells.spellings(false)?, ..*words }.labels(classes)?
            }
            _ => cells.numbers()?,
        };
        if let Some(key) = values.iter().position(|value| value.is_nan()) {
            return Err(Error::Csv(format!("{}: the target is missing", (words.place)(key))));
        }
        if self.options.target_kind == TargetKind::Labels {
            let reason = "is not text or a whole number of 32 bits, as a label must be; read the target as numbers, \
                          or list it as categorical";
            cells.refuse(values.iter().position(|&value| !is_whole(value)), reason)?;
        }
        Ok(values)
    }

    /// Takes the last cell out of each row, if that is the target.
    fn take_target(&self, cells: &mut Vec<f64>, features: usize) -> Result<TargetValues> {
        if self.layout.target.is_none() {
            return Ok(TargetValues::None);
        }
        let values = memory::collect(cells.chunks_exact(features + 1).map(|row| row[features]))?;
        for row in 0..values.len() {
            let start = row * (features + 1);
            cells.copy_within(start..start + features, row * features);
        }
        cells.truncate(values.len() * features);
        let may_be_labels = self.options.target_kind != TargetKind::Numbers;
        Ok(if values[0].is_nan() {
            TargetValues::None
        } else if may_be_labels && values.iter().all(|&value| is_whole(value)) {
            TargetValues::Labels(memory::collect(values.iter().map(|&label| label as i32))?)
        } else {
            TargetValues::Numbers(values)
        })
    }
}
