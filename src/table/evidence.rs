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
/// Where this share of the rows are unlikely copies, the short runs are taken for copies too.
const MOSTLY_COPIES: f64 = 0.75;
/// Groups lie within categories, or categories within groups, if they form under this many pairs for each of the more
/// numerous. Where they cross, a group's own effect falls on all categories alike.
const NESTED_PAIRS: f64 = 1.5;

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
    // An id has one observation for each category in every node, however unevenly its rows are repeated.
    let per_row = |observations: f64, column: &Column| {
        if observations.round() == column.categories() as f64 { 0.0 } else { observations / rows }
    };
    if let Some(groups) = sample.groups {
        return workers.map(columns.all.iter().enumerate(), |(index, column)| {
            let pair = |&row: &u32| (groups[row as usize], sample.plain_cell(row, index).to_bits());
            let counted = if column.categories() > FEW_VALUES { &sample.rows[..] } else { &[] };
            let mut pairs = memory::collect(counted.iter().map(pair))?;
            workers.sort_by(&mut pairs, &Ord::cmp)?;
            pairs.dedup();
            let larger = pairs.chunk_by(|a, b| a.0 == b.0).count().max(column.categories());
            let is_nested = (pairs.len() as f64) < NESTED_PAIRS * larger as f64;
            let share = if is_nested { per_row(pairs.len() as f64, column) } else { 1.0 };
            Ok(PerRow { likely: share, most: share })
        });
    }
    if categories as f64 == rows || has_many_cases(columns, categories, rows, workers)? {
        return Ok(Vec::new());
    }
    let read = memory::collect(columns.schema.read_columns())?;
    let sorted = sample.in_value_order(&sample.rows, &read, workers)?;
    let runs = copies::runs(&sorted, repeats, (sample, columns.schema), workers)?;
    let sum = |term: fn(&Run) -> f64| runs.iter().map(term).sum::<f64>();
    let (mut likely, mut most) =
        (sum(|run| run.size / run.together), sum(|run| run.size / run.surely_together));
    let copied = sum(|run| if run.together > run.surely_together { run.size } else { 0.0 });
    if runs.len() == categories {
        // A column decides all the other cells and y.
        likely = categories as f64;
        most = if copies::are_rare(categories, rows) { likely } else { most };
    } else if copied >= MOSTLY_COPIES * rows && runs.len() >= 2 * categories {
        let efficiency = rows * rows / sum(|run| run.size * run.size) / runs.len() as f64;
        likely = categories as f64 + (runs.len() - categories) as f64 * efficiency;
    }
    let of = |column| PerRow { likely: per_row(likely, column), most: per_row(most, column) };
    memory::collect(columns.all.iter().map(of))
}

/// Whether enough rows differ for copies not to matter. It stops as soon as it knows.
fn has_many_cases(columns: &Columns, categories: usize, rows: f64, workers: &Workers) -> Result<bool> {
    let (sample, mut cases) = (columns.sample, HashMap::new());
    for &row in &sample.rows {
        let cells =
            columns.read.iter().take(HASHED_COLUMNS).map(|&column| sample.plain_cell(row, column as usize));
        entry(&mut cases, cells.fold(0, |hash, cell| mix(hash, cell.to_bits())), ())?;
        let count = cases.len();
        if count >= ROWS_PER_CATEGORY * categories || count > categories && copies::are_rare(count, rows) {
            return Ok(true);
        }
        workers.check()?;
    }
    Ok(false)
}
