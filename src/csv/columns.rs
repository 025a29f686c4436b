//! Which of the file's columns are the features and the target.

use hashbrown::HashMap;

use super::codebook::normalised;
use super::header::Top;
use super::record::shown;
use super::{ColumnRef, Known, TargetColumn};
use crate::error::ensure;
use crate::limits::MAX_COLUMNS;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// Positions in the file. Columns that are not listed are skipped.
pub(super) struct Positions {
    pub features: Vec<usize>,
    pub target: Option<usize>,
    /// The cells that each row must have.
    pub width: usize,
}

impl Positions {
    pub fn choose(top: &Top, wanted: &TargetColumn, known: Option<&Known>) -> Result<Self> {
        let width = top.width();
        ensure!(width <= MAX_COLUMNS + 1, Limit, "{width} columns are more than the limit of {MAX_COLUMNS}");
        let Some(known) = known else {
            return Self::around(width, Self::target(top, wanted, width - 1)?);
        };
        let columns = &known.schema.columns;
        if top.header.is_some() && columns.iter().any(|column| !column.name.is_empty()) {
            return Self::by_name(top, wanted, known);
        }
        // Last columns that happen to be empty are columns all the same.
        let width = width.max(columns.len().min(top.rows[0].len()));
        let target = match (wanted, known.target_position) {
            _ if width == columns.len() => None,
            (TargetColumn::Column(ColumnRef::Name(_)), Some(at)) if top.header.is_none() => Some(at),
            _ => Self::target(top, wanted, width - 1)?,
        };
        ensure!(
            width == columns.len() + usize::from(target.is_some()) && target.is_none_or(|at| at < width),
            Shape,
            "the file has {width} columns, but {} features are expected{}",
            columns.len(),
            if *wanted == TargetColumn::None { "" } else { ", with or without a target" }
        );
        Self::around(width, target)
    }

    fn target(top: &Top, wanted: &TargetColumn, last: usize) -> Result<Option<usize>> {
        match wanted {
            TargetColumn::Last => Ok(Some(last)),
            TargetColumn::Column(column) => Names::of(top)?.position(column, "target").map(Some),
            TargetColumn::None => Ok(None),
        }
    }

    /// Every column but the target is a feature.
    fn around(width: usize, target: Option<usize>) -> Result<Self> {
        let features = memory::collect((0..width).filter(|&position| Some(position) != target))?;
        ensure!(
            !features.is_empty(),
            Csv,
            "the file has a target and no other column; if its cells are not parted by a comma, semicolon, tab \
             or |, set the delimiter"
        );
        Ok(Self { features, target, width })
    }

    fn by_name(top: &Top, wanted: &TargetColumn, known: &Known) -> Result<Self> {
        let (schema, width) = (&known.schema, top.width());
        let mut names = Names::of(top)?;
        // A target that shares a feature's name is told from it by its position.
        let usual = match wanted {
            &TargetColumn::Column(ColumnRef::Index(index)) => Some(index),
            _ => known.target_position,
        };
        let namesakes = schema.columns.iter().filter(|column| column.name == schema.target).count();
        let placed = usual
            .filter(|_| namesakes > 0)
            .map(|at| names.take_at(&schema.target, at, namesakes))
            .transpose()?
            .flatten();
        let mut features = memory::with_capacity(schema.columns.len())?;
        for column in &schema.columns {
            features.push(names.take(&column.name)?.ok_or_else(|| {
                Error::Shape(format!(
                    "the header has no column {}; it has {width} columns, and {} features are expected",
                    shown(&column.name),
                    schema.columns.len()
                ))
            })?);
        }
        let target = match wanted {
            TargetColumn::None => None,
            _ if placed.is_some() => placed,
            TargetColumn::Column(ColumnRef::Name(name)) => names.take(name)?,
            _ if !schema.target.is_empty() => names.take(&schema.target)?,
            TargetColumn::Column(ColumnRef::Index(index)) => names.left().find(|position| position == index),
            TargetColumn::Last => names.left().next().filter(|_| width == features.len() + 1),
        };
        Ok(Self { features, target, width })
    }
}

/// Finds columns by name. Letter case counts only between names that differ in nothing else, and columns with
/// one name are taken in order.
pub(super) struct Names<'a> {
    top: &'a Top<'a>,
    width: usize,
    /// For each folded name, its positions from last to first.
    positions: HashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn of(top: &'a Top<'a>) -> Result<Self> {
        let (mut positions, width) = (HashMap::<_, Vec<_>>::new(), top.width());
        if top.header.is_some() {
            positions.try_reserve(width).map_err(|_| Error::OutOfMemory)?;
            for position in (0..width).rev() {
                positions.entry(fold_name(top.name(position))?).or_default().try_push(position)?;
            }
        }
        Ok(Self { top, width, positions })
    }

    /// Fails with a message about the column's `role` when it is not there.
    pub fn position(&self, column: &ColumnRef, role: &str) -> Result<usize> {
        let width = self.width;
        match column {
            &ColumnRef::Index(index) => {
                ensure!(
                    index < width,
                    Shape,
                    "{role} column {index} is out of range: the file has {width} columns"
                );
                Ok(index)
            }
            ColumnRef::Name(name) => {
                let found = self.positions.get(&fold_name(name)?).map(|at| at[best(self.top, at, name)]);
                let lack = if self.top.header.is_some() { "is not in the header" } else { "needs a header" };
                found.ok_or_else(|| Error::Shape(format!("{role} column {} {lack}", shown(name))))
            }
        }
    }

    fn take(&mut self, name: &str) -> Result<Option<usize>> {
        let found = self.positions.get_mut(&fold_name(name)?).filter(|at| !at.is_empty());
        Ok(found.map(|at| at.remove(best(self.top, at, name))))
    }

    /// Takes the column at `position`, if it has this name and more than `others` columns do.
    fn take_at(&mut self, name: &str, position: usize, others: usize) -> Result<Option<usize>> {
        let found = self.positions.get_mut(&fold_name(name)?).filter(|at| at.len() > others);
        Ok(found.and_then(|at| at.iter().position(|&own| own == position).map(|index| at.remove(index))))
    }

    fn left(&self) -> impl Iterator<Item = usize> {
        self.positions.values().flatten().copied()
    }
}

/// The index in `positions` of the first column that is spelled exactly so, or else of the first column.
fn best(top: &Top, positions: &[usize], name: &str) -> usize {
    positions.iter().rposition(|&position| top.name(position) == name).unwrap_or(positions.len() - 1)
}

/// Names that differ only in letter case, padding or Unicode form fold to the same text.
pub(super) fn fold_name(name: &str) -> Result<String> {
    normalised(name.trim().chars().flat_map(char::to_lowercase))
}
