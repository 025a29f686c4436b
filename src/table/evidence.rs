//! How many of a table's rows bear on a column of many categories. Copies of a row, and the rows of one group in one
//! category, agree whether or not the category tells anything, so each such set is one observation.

use hashbrown::HashMap;

use super::columns::{Column, Columns, FEW_VALUES};
use crate::data::copies::{self, Run, entry};
use crate::error::Result;
use crate::memory;
use crate::random::mix;
use crate::workers::Workers;

/// With this many distinct rows for each category, chance explains too little for copies to be worth a search.
const ROWS_PER_CATEGORY: usize = 16;
/// The first so many columns show whether there are that many.
const HASHED_COLUMNS: usize = 64;

/// The observations for each row of one column.
#[derive(Clone, Copy)]
pub(crate) struct PerRow {
    pub likely: f64,
    /// If rows that may be those of a look-up table all count.
    pub most: f64,
}

/// By column; empty if every row counts.
pub(super) fn observations_per_row(columns: &Columns, workers: &Workers) -> Result<Vec<PerRow>> {
    let (sample, categories) =
        (columns.sample, columns.all.iter().map(Column::categories).max().unwrap_or(0));
    if categories <= FEW_VALUES {
        return Ok(Vec::new());
    }
    let repeats = |row| if sample.has_repeats { sample.weight(row) } else { 1.0 };
    let rows: f64 = sample.rows.iter().map(|&row| repeats(row)).sum();
    if let Some(groups) = sample.groups {
        return workers.map(columns.all.iter().enumerate(), |(index, column)| {
            if column.categories() <= FEW_VALUES {
                return Ok(PerRow { likely: 1.0, most: 1.0 });
            }
            let pair = |&row: &u32| (groups[row as usize], sample.plain_cell(row, index).to_bits());
            let mut pairs = memory::collect(sample.rows.iter().map(pair))?;
            workers.sort_by(&mut pairs, &Ord::cmp)?;
            let share = pairs.chunk_by(PartialEq::eq).count() as f64 / rows;
            Ok(PerRow { likely: share, most: share })
        });
    }
    if copies::are_rare(categories, rows) {
        return Ok(Vec::new());
    }
    let (read, mut distinct) = (memory::collect(columns.schema.read_columns())?, HashMap::new());
    for &row in &sample.rows {
        let cells = read.iter().take(HASHED_COLUMNS).map(|&column| sample.plain_cell(row, column));
        entry(&mut distinct, cells.fold(0, |hash, cell| mix(hash, cell.to_bits())), ())?;
        if distinct.len() >= ROWS_PER_CATEGORY * categories || copies::are_rare(distinct.len(), rows) {
            return Ok(Vec::new());
        }
        workers.check()?;
    }
    let sorted = sample.in_value_order(&sample.rows, &read, workers)?;
    let runs = copies::runs(&sorted, repeats, (sample, columns.schema), workers)?;
    let share =
        |together: fn(&Run) -> f64| runs.iter().map(|run| run.size / together(run)).sum::<f64>() / rows;
    // A column that decides all the other cells and y is an id, whatever they are.
    let likely = if runs.len() == categories { share(|run| run.size) } else { share(|run| run.together) };
    let per_row = PerRow { likely, most: share(|run| run.surely_together) };
    memory::filled(if likely < 1.0 { columns.all.len() } else { 0 }, per_row)
}
