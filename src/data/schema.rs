//! What the columns and the labels are called, and which columns hold categories.

use crate::Result;
use crate::error::ensure;
use crate::memory;

/// How a column's values are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnKind {
    /// Ordered numbers.
    #[default]
    Numeric,
    /// Unordered codes: whole numbers that fit an `i32`.
    Categorical,
}

/// One feature column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Column {
    /// Empty when the column has no name.
    pub name: String,
    /// How its values are read.
    pub kind: ColumnKind,
    /// The names of codes 0, 1, 2 and so on. Codes past the end go by their number.
    pub categories: Vec<String>,
}

/// The description of a table, which stays with the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// One for each feature column. When training, an empty list means unnamed numeric columns.
    pub columns: Vec<Column>,
    /// The target's name, or empty.
    pub target: String,
    /// The names of labels 0, 1, 2 and so on. Other labels go by their number.
    pub class_names: Vec<String>,
}

impl Schema {
    /// Unnamed columns, of which those listed are categorical.
    pub fn with_categorical(columns: usize, categorical: &[usize]) -> Result<Self> {
        let mut schema = Self { columns: memory::filled(columns, Column::default())?, ..Self::default() };
        for &index in categorical {
            ensure!(
                index < columns,
                Shape,
                "categorical column {index} is out of range: x has {columns} columns"
            );
            schema.columns[index].kind = ColumnKind::Categorical;
        }
        Ok(schema)
    }

    /// A copy that fails, in place of aborting, when memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        let mut columns = memory::with_capacity(self.columns.len())?;
        for Column { name, kind, categories } in &self.columns {
            columns.push(Column {
                name: memory::string(name)?,
                kind: *kind,
                categories: copy_names(categories)?,
            });
        }
        Ok(Self {
            columns,
            target: memory::string(&self.target)?,
            class_names: copy_names(&self.class_names)?,
        })
    }

    /// A copy with one entry for each of a table's `columns`.
    pub(crate) fn fitted_to(&self, columns: usize) -> Result<Self> {
        let mut schema = self.try_clone()?;
        match schema.columns.len() {
            0 => schema.columns = memory::filled(columns, Column::default())?,
            described => {
                ensure!(
                    described == columns,
                    Shape,
                    "x has {columns} columns, but the schema describes {described}"
                );
            }
        }
        Ok(schema)
    }
}

fn copy_names(names: &[String]) -> Result<Vec<String>> {
    let mut copies = memory::with_capacity(names.len())?;
    for name in names {
        copies.push(memory::string(name)?);
    }
    Ok(copies)
}
