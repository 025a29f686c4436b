//! The parts of the file that come before the tree.

use super::bytes::{Reader, Writer};
use super::valid;
use crate::limits::{MAX_CLASSES, MAX_COLUMNS};
use crate::{ClassWeight, Column, ColumnKind, Error, Params, Result, Schema, Tuning};

/// The JSON parser cannot report a failed allocation, so it is only given short texts.
const MAX_PARAMS_LEN: usize = 1 << 14;

pub(super) fn write_schema(out: &mut Writer, schema: &Schema) -> Result<()> {
    out.list(&schema.columns, |out, Column { name, kind, categories }| {
        out.text(name)?;
        out.put(u8::from(*kind == ColumnKind::Categorical))?;
        out.list(categories, |out, name| out.text(name))
    })?;
    out.text(&schema.target)?;
    out.list(&schema.class_names, |out, name| out.text(name))
}

pub(super) fn read_schema(input: &mut Reader) -> Result<Schema> {
    let columns = input.list(|input| {
        Ok(Column {
            name: input.string()?,
            kind: if input.flag()? { ColumnKind::Categorical } else { ColumnKind::Numeric },
            categories: input.list(Reader::string)?,
        })
    })?;
    valid!((1..=MAX_COLUMNS).contains(&columns.len()), "it has {} columns", columns.len());
    Ok(Schema {
        columns,
        target: input.string()?,
        class_names: input.list(Reader::string)?,
        ..Schema::default()
    })
}

pub(super) fn read_classes(input: &mut Reader) -> Result<Vec<i32>> {
    let classes: Vec<i32> = input.list(Reader::get)?;
    valid!(classes.len() <= MAX_CLASSES, "it has {} classes", classes.len());
    valid!(classes.is_sorted_by(|a, b| a < b), "its class labels do not rise");
    Ok(classes)
}

/// Factors by label can be many, so they follow the JSON as a list.
pub(super) fn write_params(out: &mut Writer, params: &Params) -> Result<()> {
    let (class_weight, factors) = match &params.class_weight {
        ClassWeight::ByLabel(factors) => (ClassWeight::ByLabel(Vec::new()), Some(factors)),
        other => (other.clone(), None),
    };
    let json = serde_json::to_string(&Params { class_weight, ..*params });
    out.text(&json.map_err(|error| Error::Parameter(error.to_string()))?)?;
    let Some(factors) = factors else { return Ok(()) };
    out.list(factors, |out, &(label, factor)| {
        out.put(label)?;
        out.put(factor)
    })
}

pub(super) fn read_params(input: &mut Reader) -> Result<Params> {
    let damaged = |fault: String| Error::Model(format!("the model is damaged: in its parameters, {fault}"));
    let json = input.text()?;
    valid!(json.len() <= MAX_PARAMS_LEN, "its parameters take {} bytes", json.len());
    let mut params: Params = serde_json::from_str(json).map_err(|error| damaged(error.to_string()))?;
    if let ClassWeight::ByLabel(factors) = &mut params.class_weight {
        *factors = input.list(|input| Ok((input.get()?, input.get()?)))?;
    }
    params.check().map_err(|error| damaged(error.to_string()))?;
    Ok(params)
}

pub(super) fn write_tuning(out: &mut Writer, tuning: Option<Tuning>) -> Result<()> {
    out.put(u8::from(tuning.is_some()))?;
    let Some(Tuning { score, folds }) = tuning else { return Ok(()) };
    out.put(score)?;
    out.put(folds)
}

pub(super) fn read_tuning(input: &mut Reader) -> Result<Option<Tuning>> {
    if !input.flag()? {
        return Ok(None);
    }
    let tuning = Tuning { score: input.get()?, folds: input.get()? };
    valid!(!tuning.score.is_nan(), "its held-out score is NaN");
    Ok(Some(tuning))
}
