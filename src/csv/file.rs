//! A file whose header and layout are known, and the table that it gives.

use ndarray::Array2;

use super::field::{Field, Reading, Texts};
use super::header::{Top, doubt};
use super::layout::{Layout, positions};
use super::number::{is_whole, is_word, shown_mark, usual_mark};
use super::options::{Options, TargetKind};
use super::record::{Delimiter, Record, line_at, place};
use super::rows::{Format, Rows, replace_keys};
use super::table::{Table, TargetValues};
use super::values::{Cells, holds_numbers};
use crate::data::number::is_missing;
use crate::data::words::{Words, shown};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{Column, ColumnKind, DateOrder, Error, Result, Schema};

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
        // A header of numbers could equal a row of data.
        let header = top.header.filter(|header| header.cells().any(is_word));
        let is_row =
            |row: &&Record| row.len() >= layout.width && !header.is_some_and(|header| row.repeats(header));
        let head = memory::collect(top.rows.iter().filter(is_row))?;
        let mut fields = self.fields(&head)?;
        let numeric = fields.iter().filter(|field| field.holds_numbers);
        let numbers = numeric.flat_map(|field| head.iter().map(|row| row.cell(field.position)));
        let mark = self.options.decimal_mark.or_else(|| shown_mark(numbers));
        // Rows to predict must each get their answer, but spreadsheets leave empty rows among those to train on.
        let keeps_empty_rows = layout
            .target
            .is_none_or(|at| self.known.is_some() && head.iter().all(|row| is_missing(row.bytes(at))));
        let format =
            Format { text, start: top.start, delimiter, mark, header, width: layout.width, keeps_empty_rows };
        let rows = format.read(&mut fields, workers)?;
        ensure!(
            !rows.cells.is_empty(),
            Csv,
            "no rows of data follow the header on line {}",
            line_at(text, top.first().span.start)
        );

        let numeric = fields.iter().zip(&rows.texts).filter(|(field, _)| field.holds_numbers);
        let mark = mark
            .or_else(|| shown_mark(numeric.flat_map(|(_, texts)| texts.names.iter().map(String::as_str))));
        self.table(&fields, rows, mark.unwrap_or(usual_mark(delimiter)), mark.is_none())
    }

    /// The features, and then the target if there is one. `head` is the first rows.
    fn fields(&self, head: &[&Record]) -> Result<Vec<Field>> {
        let Self { top, layout, options, known, .. } = *self;
        // The first file sets the kinds of the rest.
        let listed = |columns, role| positions(top, if known.is_none() { columns } else { &[] }, role);
        let (categorical, numeric) =
            (listed(&options.categorical, "categorical")?, listed(&options.numeric, "numeric")?);
        if let Some(position) = numeric.iter().find(|position| categorical.binary_search(position).is_ok()) {
            return Err(Error::Parameter(format!(
                "column {position} is listed as both categorical and numeric"
            )));
        }
        let mut fields = Vec::new();
        for (index, position) in layout.features.iter().copied().chain(layout.target.map(Some)).enumerate() {
            let (is_target, position) = (index == layout.features.len(), position.unwrap_or(layout.width));
            let kind = match known {
                _ if is_target && options.target_kind == TargetKind::Numbers => Some(ColumnKind::Numeric),
                Some(schema) if is_target => self.knows_target.then_some(if schema.class_names.is_empty() {
                    ColumnKind::Numeric
                } else {
                    ColumnKind::Categorical
                }),
                Some(schema) if holds_numbers(&schema.columns[index]) => Some(ColumnKind::Numeric),
                Some(schema) => Some(schema.columns[index].kind),
                None if categorical.binary_search(&position).is_ok() => Some(ColumnKind::Categorical),
                None => numeric.binary_search(&position).ok().map(|_| ColumnKind::Numeric),
            };
            let holds_numbers = kind.map_or_else(
                || !head.iter().any(|row| is_word(row.cell(position))),
                |kind| kind == ColumnKind::Numeric,
            );
            let reading = match (holds_numbers, is_target) {
                (true, true) => Reading::Target { whole: options.target_kind == TargetKind::Labels },
                (true, false) => Reading::Numbers,
                (false, _) if kind == Some(ColumnKind::Identifier) => Reading::Nothing,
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
            let own_name =
                schema.columns.get_mut(index).map_or(&mut schema.target, |column| &mut column.name);
            if own_name.is_empty() {
                *own_name = memory::string(name)?;
            }
            if field.reading != Reading::Keys {
                values.push(Vec::new());
                continue;
            }
            let Texts { names, mut counts, offsets, .. } = texts;
            let names = memory::collect(names.iter().map(String::as_str))?;
            names
                .iter()
                .zip(&mut counts)
                .filter(|(name, _)| name.is_empty())
                .for_each(|(_, count)| *count = 0);
            let place = |key: usize| place(self.text, offsets[key], field.position, name);
            if self.top.header_is_unsure
                && let Some(key) = names.iter().position(|&text| text == name && !name.is_empty())
            {
                return Err(doubt(&format!("{}: {} is in the first line too", place(key), shown(name))));
            }
            let cells = Cells {
                words: Words { names: &names, counts: &counts, rows, place: &place },
                mark,
                mark_is_guess,
            };
            values.push(match schema.columns.get_mut(index) {
                Some(column) if self.known.is_some() => cells.values(column, schema.date_order)?,
                Some(column) => first_values(&cells, field, column, &mut orders)?,
                None => self.target_values(&cells, field, &mut schema.class_names)?,
            });
        }
        if let Some(&order) = orders.first() {
            schema.date_order = orders.iter().all(|&other| other == order).then_some(order);
        }
        replace_keys(&mut x, &values)?;
        let y =
            if fields.len() > features { self.take_target(&mut x, features)? } else { TargetValues::None };
        let x =
            Array2::from_shape_vec((rows, features), x).map_err(|error| Error::Shape(error.to_string()))?;
        Ok(Table { x, y, schema })
    }

    fn target_values(&self, cells: &Cells, field: &Field, classes: &mut Vec<String>) -> Result<Vec<f64>> {
        let words = &cells.words;
        // Rows to predict often keep the target's column, with nothing in it.
        let is_blank =
            |name: &&str| is_missing(name.as_bytes()) && !classes.iter().any(|class| class == name);
        if self.known.is_some() && words.names.iter().all(is_blank) {
            return memory::filled(words.names.len(), f64::NAN);
        }
        if field.kind.is_none() {
            cells.check_for_slip()?;
        }
        let is_text =
            field.kind.map_or_else(|| cells.first_word().is_some(), |kind| kind != ColumnKind::Numeric);
        let values = match (is_text, classes.is_empty()) {
            (true, true) => {
                Words { names: &cells.spellings(field.kind.is_some())?, ..*words }.labels(classes)?
            }
            (true, false) => words.labels(classes)?,
            (false, _) => cells.numbers()?,
        };
        if let Some(key) = values.iter().position(|value| value.is_nan()) {
            return Err(Error::Csv(format!("{}: the target is missing", (words.place)(key))));
        }
        if self.options.target_kind == TargetKind::Labels {
            cells.check_labels(&values)?;
        }
        Ok(values)
    }

    /// Takes the last cell out of each row.
    fn take_target(&self, cells: &mut Vec<f64>, features: usize) -> Result<TargetValues> {
        let values = memory::collect(cells.chunks_exact(features + 1).map(|row| row[features]))?;
        for row in 0..values.len() {
            let start = row * (features + 1);
            cells.copy_within(start..start + features, row * features);
        }
        cells.truncate(values.len() * features);
        Ok(if values[0].is_nan() {
            TargetValues::None
        } else if self.options.target_kind != TargetKind::Numbers
            && values.iter().all(|&value| is_whole(value))
        {
            TargetValues::Labels(memory::collect(values.iter().map(|&label| label as i32))?)
        } else {
            TargetValues::Numbers(values)
        })
    }
}

/// The values of a feature in the first file, which settles `column`. The order of its dates is added to `orders`.
fn first_values(
    cells: &Cells,
    field: &Field,
    column: &mut Column,
    orders: &mut Vec<DateOrder>,
) -> Result<Vec<f64>> {
    let (kind, order) = field.kind.map_or_else(|| cells.kind(), |kind| Ok((kind, None)))?;
    column.kind = kind;
    orders.try_extend(order)?;
    if kind == ColumnKind::Categorical {
        cells.codes(column, field.kind.is_some())
    } else {
        cells.values(column, order)
    }
}
