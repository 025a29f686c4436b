//! The splits that a node tries.

use super::rollout::{First, Rollouts, Site};
use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::table::columns::Scale;
use crate::tree::{Split, Test, Tree};

impl Rollouts<'_> {
    /// At most `count`: the best splits of the best columns, the upper splits of the `known` subtree, which may pay more
    /// if they come first, and then other thresholds, the medians first.
    pub(super) fn candidates<'t>(&self, site: Site, known: &'t Tree, count: usize) -> Result<Vec<First<'t>>> {
        let (stepper, columns) = (&self.stepper, self.stepper.columns);
        let by_column = self.on_copy(site.leaf, |mut leaf, scratch| {
            let is_shared = stepper.is_shared(&leaf.rows);
            stepper.splitter.best_of_each_column(&mut leaf.rows, leaf.path, is_shared, &mut scratch.search)
        })?;
        let offered = memory::collect(by_column.iter().map(|split| split.column))?;
        let (mut all, mut nodes, mut next) = (Vec::new(), memory::collect(known.children(0))?, 0);
        while let Some(&node) = nodes.get(next)
            && all.len() < count / 3
        {
            all.try_extend(
                known.split(node).filter(|split| offered.contains(&split.column)).map(First::Like),
            )?;
            nodes.try_extend(known.children(node))?;
            next += 1;
        }
        all.try_extend(by_column.into_iter().take(count - all.len()).map(First::Found))?;

        let ordered = offered.iter().filter(|&&column| matches!(columns.all[column].scale, Scale::Ordered));
        let mut others = Vec::new();
        for (rank, &column) in ordered.take(count - all.len()).enumerate() {
            let cells = site.leaf.rows.rows.live.iter().map(|&row| columns.value(row, column));
            let mut values = memory::collect(cells.filter(|value| !value.is_nan()))?;
            let has_missing = values.len() < site.summary.rows;
            stepper.workers.sort_by(&mut values, &f64::total_cmp)?;
            // Each part is halved in turn. A worse column's thresholds wait longer.
            let (mut parts, mut next) = (memory::collect([&values[..]])?, 0);
            while let Some(&part) = parts.get(next).filter(|_| next / 2 < count) {
                next += 1;
                let Some(place) = middle(part) else { continue };
                parts.try_extend([&part[..place], &part[place..]])?;
                for missing in 0..=usize::from(has_missing) {
                    let split = Split { column, test: Test::Threshold(part[place - 1]), missing };
                    others.try_push(((next * (rank + 1), others.len()), split))?;
                }
            }
        }
        others.sort_unstable_by_key(|other| other.0);
        all.try_extend(others.into_iter().take(count - all.len()).map(|other| First::Like(other.1)))?;
        Ok(all)
    }
}

/// The place nearest the middle of rising `values` at which they change.
fn middle(values: &[f64]) -> Option<usize> {
    let (half, median) = (values.len() / 2, *values.get(values.len() / 2)?);
    let places =
        [values.partition_point(|&value| value < median), values.partition_point(|&value| value <= median)];
    places
        .into_iter()
        .filter(|place| (1..values.len()).contains(place))
        .min_by_key(|place| place.abs_diff(half))
}
