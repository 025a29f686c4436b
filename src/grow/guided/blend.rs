//! Makes synthetic rows. Each starts as a training row, and about half of its cells then move towards those of
//! neighbours. Numbers move by rank, so every cell is a value that the column has, and scale does not matter.

use std::cmp::Ordering;
use std::ops::Range;

use ndarray::Array2;

use super::forest::Forest;
use crate::data::{ColumnKind, Value};
use crate::error::{Error, Result};
use crate::memory;
use crate::random::mix;
use crate::table::columns::Columns;
use crate::workers::Workers;

/// A row's neighbours lie this many places either side of it in the order of a tree's leaves.
const REACH: usize = 30;
/// The cells that move, out of 256.
const MOVED: u8 = 115;
/// A cell moves up to this many times the way to its neighbour's, so that rows reach past their own class.
const FARTHEST: f64 = 1.75;
/// The rank of a category or of a missing value.
const UNRANKED: u32 = u32::MAX;

/// One column of the training rows.
struct Ranked<T> {
    cells: Vec<(T, u32)>,
    /// The distinct numbers, rising.
    values: Vec<T>,
}

impl<T: Value> Ranked<T> {
    fn new(cells: impl Iterator<Item = T> + Clone, kind: ColumnKind, workers: &Workers) -> Result<Self> {
        let is_ranked = |cell: &T| kind.is_ordered() && !f64::is_nan((*cell).into());
        let mut values = memory::collect(cells.clone().filter(is_ranked))?;
        workers.sort_by(&mut values, &|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal))?;
        values.dedup();
        let rank = |cell| {
            if is_ranked(&cell) { values.partition_point(|&value| value < cell) as u32 } else { UNRANKED }
        };
        Ok(Self { cells: memory::collect(cells.map(|cell| (cell, rank(cell))))?, values })
    }

    /// The value `share` of the way from one row's cell to another's; the other's where there is no way between.
    #[inline]
    fn between(&self, from: usize, to: usize, share: f64) -> T {
        match (self.cells[from], self.cells[to]) {
            ((_, UNRANKED), (cell, _)) | (_, (cell, UNRANKED)) => cell,
            ((_, from), (_, to)) => {
                let rank = f64::from(from) + share * (f64::from(to) - f64::from(from));
                self.values[((rank + 0.5) as usize).min(self.values.len() - 1)]
            }
        }
    }
}

/// A row for each of `rows` in each pass, one pass after another. The passes before `synthetic` are the rows as they
/// are.
pub(super) fn blend<T: Value>(
    Columns { sample, schema, .. }: &Columns,
    rows: &[u32],
    forest: &Forest,
    synthetic: Range<usize>,
    seed: u64,
    workers: &Workers,
) -> Result<Array2<T>> {
    let (x, count, width) = (sample.x, rows.len(), sample.x.columns());
    let columns = workers.map(schema.read_columns(), |column| {
        let cells = rows.iter().map(|&row| T::nearest(x.get(row as usize, column)));
        Ok((column, Ranked::new(cells, schema.columns[column].kind, workers)?))
    })?;
    let class = |place: usize| sample.y.class(rows[place]);
    let mut cells = memory::zeroed((synthetic.end * count).saturating_mul(width))?;
    workers.map(cells.chunks_mut(count * width).enumerate(), |(pass, cells)| {
        let order = &forest.members[pass % forest.members.len()].order;
        let seed = mix(!seed, pass as u64);
        let mut start = 0;
        for kin in order.chunk_by(|&a, &b| class(a as usize) == class(b as usize)) {
            for (index, &place) in kin.iter().enumerate() {
                let span = kin.len().min(2 * REACH + 1);
                let neighbours = &kin[index.saturating_sub(REACH).min(kin.len() - span)..][..span];
                let place = place as usize;
                workers.check()?;
                for (at, (offset, column)) in columns.iter().enumerate() {
                    let draw = mix(seed, ((start + index) * columns.len() + at) as u64);
                    let neighbour = neighbours[((draw >> 48) as usize * span) >> 16] as usize;
                    let share = f64::from((draw >> 32) as u16) / 65536.0 * FARTHEST;
                    let stays = draw as u8 >= MOVED;
                    cells[place * width + offset] = if pass < synthetic.start {
                        column.cells[place].0
                    } else {
                        column.between(place, if stays { place } else { neighbour }, share)
                    };
                }
            }
            start += kin.len();
        }
        Ok(())
    })?;
    Array2::from_shape_vec((synthetic.end * count, width), cells).map_err(|_| Error::OutOfMemory)
}
