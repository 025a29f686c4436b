//! Counts the rows whose categories a tree never saw, which is how a wrongly coded column shows.

use ndarray::{Axis, Slice};

use super::batch::Predictor;
use crate::Result;
use crate::data::{Cells, ColumnKind, Matrix};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::tree::{Test, Tree};

impl Predictor<'_> {
    /// For each column, how many of the rows 0, `step`, twice `step` and so on hold a category or a level that training
    /// never saw. It is 0 for a column that the tree does not test.
    ///
    /// A model does not list codes that have no names. Such a code counts if the row comes to a split on its column, and
    /// no split on that column has it.
    pub fn count_unseen(&self, x: Matrix, step: usize) -> Result<Vec<usize>> {
        ensure!(step > 0, Parameter, "step is 0; it must be at least 1");
        let step = step.min(x.rows().max(1));
        let rows = Slice::new(0, None, step as isize);
        let (frame, sparse);
        let x = match x {
            Matrix::F32(view) => Matrix::F32(view.slice_axis_move(Axis(0), rows)),
            Matrix::F64(view) => Matrix::F64(view.slice_axis_move(Axis(0), rows)),
            Matrix::Frame(all) => {
                frame = all.every(step)?;
                Matrix::Frame(&frame)
            }
            Matrix::Sparse(all) => {
                sparse = all.every(step, self.model.router().tested_columns())?;
                Matrix::Sparse(&sparse)
            }
        };
        let columns = &self.model.schema().columns;
        self.with_cells(x, true, |x| {
            let (mut counts, mut has_bare_codes) = (memory::zeroed(columns.len())?, false);
            for &column in self.model.router().tested_columns() {
                if columns[column].has_names() {
                    let known = 0.0..columns[column].categories.len() as f64;
                    let cells = (0..x.rows()).map(|row| x.get(row, column));
                    counts[column] = cells.filter(|code| !code.is_nan() && !known.contains(code)).count();
                } else {
                    has_bare_codes |= columns[column].kind == ColumnKind::Categorical;
                }
            }
            if has_bare_codes {
                count_unlisted(self.model.tree(), x, |column| !columns[column].has_names(), &mut counts)?;
            }
            Ok(counts)
        })
    }
}

fn count_unlisted(
    tree: &Tree,
    x: Cells,
    is_counted: impl Fn(usize) -> bool,
    counts: &mut [usize],
) -> Result<()> {
    let lists = |test| match test {
        Test::Categories(codes) => Some([codes, &[]]),
        Test::Subsets { left, right, .. } => Some([left, right]),
        _ => None,
    };
    let has = |codes: [&[f64]; 2], code: f64| {
        codes.iter().any(|codes| codes.binary_search_by(|other| other.total_cmp(&code)).is_ok())
    };
    // Each row's first split on each column, where that does not list the row's code.
    let (mut suspects, mut last_row) = (Vec::new(), memory::filled(counts.len(), usize::MAX)?);
    for row in 0..x.rows() {
        for split in tree.path(|column| x.get(row, column)).filter_map(|node| tree.split(node)) {
            let Some(codes) = lists(split.test).filter(|_| is_counted(split.column)) else { continue };
            let code = x.get(row, split.column) + 0.0;
            if std::mem::replace(&mut last_row[split.column], row) != row
                && !code.is_nan()
                && !has(codes, code)
            {
                suspects.try_push((split.column, code.to_bits()))?;
            }
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    suspects.sort_unstable();
    let mut is_listed = memory::filled(suspects.len(), false)?;
    for split in (0..tree.node_count()).filter_map(|node| tree.split(node)) {
        for code in lists(split.test).into_iter().flatten().flatten() {
            let key = (split.column, code.to_bits());
            let first = suspects.partition_point(|&suspect| suspect < key);
            if suspects.get(first) == Some(&key) {
                is_listed[first] = true;
            }
        }
    }
    suspects.chunk_by(|a, b| a == b).fold(0, |first, alike| {
        counts[alike[0].0] += if is_listed[first] { 0 } else { alike.len() };
        first + alike.len()
    });
    Ok(())
}
