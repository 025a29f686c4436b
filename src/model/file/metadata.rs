//! The sections that describe the table and the fit.

use std::ops::Range;

use super::bytes::{Reader, Writer};
use super::{unsupported, valid};
use crate::data::{Column, ColumnKind, Schema};
use crate::error::{Error, Result};
use crate::limits::{MAX_CLASSES, MAX_COLUMNS, MAX_OUTPUTS};
use crate::model::{Output, Tuning};
use crate::settings::{Params, Setting, SettingValue};

const INTEGER: u8 = 0;
const REAL: u8 = 1;
const WORD: u8 = 2;
const BY_LABEL: u8 = 3;
const LIST: u8 = 4;

pub(super) fn write_columns(out: &mut Writer, columns: &[Column]) -> Result<()> {
    out.list(columns, |out, Column { name, kind, categories }| {
        out.text(name)?;
        out.text(kind.name())?;
        out.list(categories, |out, name| out.text(name))
    })
}

pub(super) fn read_columns(
    input: &mut Reader,
    read_kind: impl Fn(&mut Reader) -> Result<ColumnKind>,
) -> Result<Vec<Column>> {
    let columns = input.list(|input| {
        Ok(Column { name: input.string()?, kind: read_kind(input)?, categories: input.list(Reader::string)? })
    })?;
    valid!((1..=MAX_COLUMNS).contains(&columns.len()), "it has {} columns", columns.len());
    Ok(columns)
}

pub(super) fn read_kind(input: &mut Reader) -> Result<ColumnKind> {
    input.name()?.parse().map_err(unsupported)
}

pub(super) fn write_target(out: &mut Writer, schema: &Schema, classes: &[i32]) -> Result<()> {
    out.text(&schema.target)?;
    out.list(&schema.class_names, |out, name| out.text(name))?;
    out.list(classes, |out, &label| out.put(label))?;
    out.text(&schema.label_type)
}

/// Reads up to the label type, which version 1 lacks. Returns the labels.
pub(super) fn read_target(input: &mut Reader, schema: &mut Schema) -> Result<Vec<i32>> {
    (schema.target, schema.class_names) = (input.string()?, input.list(Reader::string)?);
    let classes: Vec<i32> = input.list(Reader::get)?;
    valid!(classes.len() <= MAX_CLASSES, "it has {} classes", classes.len());
    Ok(classes)
}

pub(super) fn write_outputs(out: &mut Writer, outputs: &[Output]) -> Result<()> {
    out.list(outputs, |out, output| out.text(&output.name).and_then(|()| out.put(output.classes.len())))
}

pub(super) fn read_outputs(input: &mut Reader) -> Result<Vec<Output>> {
    let mut outputs = input.list(|input| Ok(Output { name: input.string()?, classes: 0..input.get()? }))?;
    valid!((2..=MAX_OUTPUTS).contains(&outputs.len()), "it lists {} outputs", outputs.len());
    for index in 1..outputs.len() {
        let start = outputs[index - 1].classes.end;
        outputs[index].classes = start..start.saturating_add(outputs[index].classes.end);
    }
    Ok(outputs)
}

/// What the nodes must have answers for.
#[derive(Clone, Copy)]
pub(super) struct Answers<'a> {
    pub classes: usize,
    /// Empty unless there are several.
    pub outputs: &'a [Output],
}

impl<'a> Answers<'a> {
    pub fn new(labels: &[i32], outputs: &'a [Output]) -> Result<Self> {
        let answers = Self { classes: labels.len(), outputs };
        valid!(
            outputs.last().is_none_or(|last| last.classes.end == labels.len())
                && outputs.iter().all(|output| output.classes.is_empty() == labels.is_empty()),
            "its outputs do not make up its classes"
        );
        let rise = |own: Range<usize>| labels[own].is_sorted_by(|a, b| a < b);
        valid!(answers.class_ranges().all(rise), "its class labels do not rise");
        Ok(answers)
    }

    /// By output.
    pub fn class_ranges(self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let range =
            move |index: usize| self.outputs.get(index).map_or(0..self.classes, |own| own.classes.clone());
        (0..self.outputs.len().max(1)).map(range)
    }
}

pub(super) fn write_input(out: &mut Writer, schema: &Schema) -> Result<()> {
    out.text(&schema.encoding)?;
    out.text(schema.date_order.map_or("", |order| order.name()))
}

pub(super) fn read_input(input: &mut Reader, schema: &mut Schema) -> Result<()> {
    schema.encoding = input.string()?;
    let order = Some(input.name()?).filter(|name| !name.is_empty());
    schema.date_order = order.map(str::parse).transpose().map_err(unsupported)?;
    Ok(())
}

/// Only the changed ones, so that an older release reads a file that uses none of the newer settings.
pub(super) fn write_settings(out: &mut Writer, params: &Params) -> Result<()> {
    out.put(params.changed().count())?;
    params.changed().try_for_each(|setting| {
        out.text(setting.name())?;
        match (setting.get)(params) {
            SettingValue::Integer(integer) => out.put(INTEGER).and_then(|()| out.put(integer)),
            SettingValue::Real(real) => out.put(REAL).and_then(|()| out.put(real)),
            SettingValue::Word(word) => out.put(WORD).and_then(|()| out.text(word)),
            SettingValue::List(list) => {
                out.put(LIST).and_then(|()| out.list(list, |out, &real| out.put(real)))
            }
            SettingValue::ByLabel(factors) => {
                out.put(BY_LABEL)?;
                out.list(factors, |out, &(label, factor)| out.put(label).and_then(|()| out.put(factor)))
            }
        }
    })
}

pub(super) fn read_settings(input: &mut Reader) -> Result<Params> {
    let mut params = Params::default();
    for _ in 0..input.get::<usize>()? {
        let setting = Setting::named(input.name()?).map_err(unsupported)?;
        let (factors, list);
        let value = match input.get()? {
            INTEGER => SettingValue::Integer(input.get()?),
            REAL => SettingValue::Real(input.get()?),
            WORD => SettingValue::Word(input.name()?),
            BY_LABEL => {
                factors = read_factors(input)?;
                SettingValue::ByLabel(&factors)
            }
            LIST => {
                list = input.list(Reader::get)?;
                SettingValue::List(&list)
            }
            kind => {
                return Err(unsupported(format_args!(
                    "{} has a value of unknown kind {kind}",
                    setting.name()
                )));
            }
        };
        (setting.set)(&mut params, value).map_err(|error| match error {
            Error::Parameter(fault) => unsupported(fault),
            other => other,
        })?;
    }
    params.check().map_err(unsupported)?;
    Ok(params)
}

pub(super) fn read_factors(input: &mut Reader) -> Result<Vec<(i32, f64)>> {
    input.list(|input| Ok((input.get()?, input.get()?)))
}

pub(super) fn write_tuning(out: &mut Writer, tuning: Tuning) -> Result<()> {
    out.put(tuning.score)?;
    out.put(tuning.folds)
}

pub(super) fn read_tuning(input: &mut Reader) -> Result<Tuning> {
    let tuning = Tuning { score: input.get()?, folds: input.get()? };
    valid!(!tuning.score.is_nan(), "its held-out score is NaN");
    Ok(tuning)
}
