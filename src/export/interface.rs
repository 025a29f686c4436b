//! The names, texts and labels through which a database or an ONNX runtime meets a tree.

use super::names::Name;
use super::output::to_string;
use super::view::View;
use crate::data::number;
use crate::data::spelling::NameIndex;
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, Error, Result};

/// Each column's name. It fails if a column that `is_read` has the same `key` as another.
pub(super) fn column_names(
    view: &View,
    is_read: impl Fn(usize) -> bool,
    key: fn(&mut str),
) -> Result<Vec<String>> {
    let (mut names, mut keys) = (Vec::new(), Vec::new());
    for column in 0..view.model.schema().columns.len() {
        names.try_push(to_string(view.column(column).plain())?)?;
        keys.try_push((memory::string(&names[column])?, column))?;
        key(&mut keys[column].0);
    }
    keys.sort_unstable();
    let clash = keys.windows(2).find(|two| two[0].0 == two[1].0 && (is_read(two[0].1) || is_read(two[1].1)));
    let Some([(_, first), (_, second)]) = clash else { return Ok(names) };
    Err(Error::Parameter(format!(
        "columns {first} and {second} are called {:?} and {:?}, which this format cannot tell apart; \
         rename them with feature_names",
        names[*first], names[*second]
    )))
}

pub(super) fn is_boolean(column: &Column) -> bool {
    column.kind == ColumnKind::Categorical && column.categories == ["False", "True"]
}

/// Texts that the library reads as each of a column's categories.
#[derive(Default)]
pub(super) struct Spellings {
    /// By code: the name, and what it becomes when a program stores it as a number or a boolean.
    pub by_code: Vec<Vec<String>>,
    /// What programs write for a missing value, but for any that is a category.
    pub missing: Vec<&'static str>,
}

impl Spellings {
    pub fn new(column: &Column) -> Result<Self> {
        let names = &column.categories;
        let (index, mut spellings) = (NameIndex::new(names)?, Self::default());
        for (code, name) in names.iter().enumerate() {
            let mut texts = Vec::new();
            let mut add = |text: &str| -> Result<()> {
                if !texts.iter().any(|known| known == text) && index.find(names, text)? == Some(code) {
                    texts.try_push(memory::string(text)?)?;
                }
                Ok(())
            };
            add(name)?;
            if let Some(value) = number::boolean(name) {
                add(if value == 0.0 { "false" } else { "true" })?;
            }
            if let Some(value) = number::boolean(name).or(number::parse_plain(name.as_bytes())) {
                add(&to_string(value)?)?;
                add(&to_string(format_args!("{value:?}"))?)?;
            }
            spellings.by_code.try_push(texts)?;
        }
        for text in ["", "nan", "NaN", "None", "<NA>", "NA", "N/A", "NULL", "null", "?"] {
            if number::is_missing(text.as_bytes()) && index.find(names, text)?.is_none() {
                spellings.missing.try_push(text)?;
            }
        }
        Ok(spellings)
    }
}

/// A classifier's labels, by class, in the type that the caller's had.
pub(super) enum Labels {
    Booleans(Vec<bool>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

impl Labels {
    pub fn new(view: &View) -> Result<Self> {
        let classes = 0..view.model.classes().len();
        let mut texts = memory::with_capacity(classes.len())?;
        for class in classes.clone() {
            texts.push(to_string(view.class(class).plain())?);
        }
        let label_type =
            if view.options.class_names.is_some() { "" } else { &view.model.schema().label_type };
        if label_type == "bool" {
            return memory::collect(texts.iter().map(|text| text == "True" || text == "1"))
                .map(Self::Booleans);
        }
        let are_numbers = ["int", "uint", "float"].iter().any(|start| label_type.starts_with(start))
            || classes.clone().all(|class| matches!(view.class(class), Name::Code(_)));
        let integers =
            memory::collect(texts.iter().map_while(|text| text.trim_end_matches(".0").parse().ok()))?;
        Ok(if are_numbers && integers.len() == texts.len() {
            Self::Integers(integers)
        } else {
            Self::Texts(texts)
        })
    }
}
