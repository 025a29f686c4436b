//! What reading a file gives.

use ndarray::Array2;

use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Dataset, Error, Result, Schema};

/// The target column of a [`Table`], one value for each row.
#[derive(Clone, Debug, PartialEq)]
pub enum TargetValues {
    /// The file has no target.
    None,
    /// Class labels. When they stand for text, the schema's `class_names` has it.
    Labels(Vec<i32>),
    /// Numbers.
    Numbers(Vec<f64>),
}

/// The contents of a CSV file.
#[derive(Clone, Debug)]
pub struct Table {
    /// The features, row-major and contiguous. A category is its code, and a time is seconds. A missing value is
    /// NaN, as is each cell of an identifier.
    pub x: Array2<f64>,
    /// The target.
    pub y: TargetValues,
    /// The columns' names and kinds, and the names of the codes.
    pub schema: Schema,
}

impl Table {
    /// The rows to train or validate on. Fails when the table has no target.
    pub fn dataset(&self) -> Result<Dataset<'_>> {
        match &self.y {
            TargetValues::Labels(labels) => Ok(Dataset::classification(&self.x, labels)),
            TargetValues::Numbers(numbers) => Ok(Dataset::regression(&self.x, numbers)),
            TargetValues::None => Err(Error::Shape("the table has no target column".into())),
        }
    }

    /// A copy of these rows, in this order, with the same schema. A row may come more than once.
    pub fn subset(&self, rows: &[usize]) -> Result<Self> {
        let (count, columns) = self.x.dim();
        let mut cells = memory::with_capacity(rows.len().saturating_mul(columns))?;
        for &row in rows {
            ensure!(row < count, Shape, "row {row} is out of range: the table has {count} rows");
            cells.try_extend(self.x.row(row).iter().copied())?;
        }
        let y = match &self.y {
            TargetValues::None => TargetValues::None,
            TargetValues::Labels(y) => TargetValues::Labels(memory::collect(rows.iter().map(|&row| y[row]))?),
            TargetValues::Numbers(y) => {
                TargetValues::Numbers(memory::collect(rows.iter().map(|&row| y[row]))?)
            }
        };
        let x = Array2::from_shape_vec((rows.len(), columns), cells).map_err(|_| Error::OutOfMemory)?;
        Ok(Self { x, y, schema: self.schema.try_clone()? })
    }
}
