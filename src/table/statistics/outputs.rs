//! The statistics of several outputs, whose impurity is the mean of theirs.
//!
//! A search takes the classes of all outputs as one list, in which a row counts once for each output. Numbers have a
//! moment for each output, all in one unit. Outputs that no split can change are left out.

use super::{ClassLists, ScorerBuffers, Statistics, Terms};
use crate::error::Result;
use crate::exact::Grid;
use crate::kernels::histogram::ClassRun;
use crate::kernels::outputs::Outputs;
use crate::kernels::scorer::NodeY;
use crate::loss::ClassCriterion;
use crate::loss::definition::Loss;
use crate::loss::sums::{LANES, Totals};
use crate::loss::tally::mean_impurity;
use crate::memory::TryVec;
use crate::table::columns::Columns;
use crate::table::node::NodeRows;
use crate::tree::{ClassTotal, OutputSummary};
use crate::workers::Workers;

/// The kernels tell several outputs by their having more than two sums, so two outputs of classes always stay.
fn is_searched(index: usize, output: &OutputSummary) -> bool {
    if output.classes > 0 { output.classes > 1 || index < 2 } else { output.impurity > 0.0 }
}

impl Statistics {
    #[inline(never)]
    pub(super) fn measure_outputs(
        &mut self,
        columns: &Columns,
        loss: Loss,
        rows: &[u32],
        terms: &mut Terms,
        lists: &mut ClassLists,
        workers: &Workers,
    ) -> Result<()> {
        let (first, count) = (lists.outputs.len(), columns.sample.output_count());
        self.weigh(terms, if loss.classifies() { count } else { 1 }, workers);
        if let Loss::Classes(loss) = loss {
            return self.count_outputs(columns, loss, rows, terms.weights.as_deref(), lists);
        }
        let (mut unit, mut variance) = (f64::MIN_POSITIVE, 0.0);
        for y in columns.outputs() {
            workers.check()?;
            let mut own = *self;
            own.measure(y, columns, loss, rows, terms, workers)?;
            lists.outputs.try_push(OutputSummary { impurity: own.impurity, mean: own.mean, classes: 0 })?;
            if own.impurity > 0.0 {
                let larger = unit.max(own.value_unit);
                variance = variance * (unit / larger).powi(2)
                    + own.search_impurity * (own.value_unit / larger).powi(2);
                unit = larger;
            }
        }
        (self.value_unit, self.search_impurity) = (unit, variance);
        self.impurity = mean_impurity(&lists.outputs[first..]);
        self.scale_to_variance();
        Ok(())
    }

    fn count_outputs(
        &mut self,
        columns: &Columns,
        loss: ClassCriterion,
        rows: &[u32],
        weights: Option<&[f64]>,
        ClassLists { totals, runs, outputs, by_class }: &mut ClassLists,
    ) -> Result<()> {
        let (by_class, first) = (by_class.scratch(columns.sample.labels.len())?, outputs.len());
        for y in columns.outputs() {
            let start = runs.len();
            for (place, &row) in rows.iter().enumerate() {
                let class = y.class(row);
                if by_class[class].1 == 0 {
                    runs.try_push(ClassRun { class: class as u32, ..ClassRun::default() })?;
                }
                by_class[class].0 += weights.map_or(1.0, |weights| weights[place]);
                by_class[class].1 += 1;
            }
            let own = &mut runs[start..];
            own.sort_unstable_by_key(|run| run.class);
            for run in own.iter_mut() {
                let (class, rows);
                (class, (run.weight, rows)) =
                    (run.class as usize, std::mem::take(&mut by_class[run.class as usize]));
                totals.try_push(ClassTotal { class, weight: run.weight * self.weight_unit, rows })?;
            }
            let impurity = loss.impurity(own.iter().map(|run| run.weight), self.search_weight);
            outputs.try_push(OutputSummary { impurity, mean: 0.0, classes: own.len() })?;
        }
        let outputs = &outputs[first..];
        let searched =
            outputs.iter().enumerate().filter(|&(index, output)| is_searched(index, output)).count();
        // What halving a class of each output adds to the impurity of the one list, against that of one output.
        let even = |classes: usize| loss.impurity(std::iter::repeat_n(1.0, classes), classes as f64);
        self.impurity_unit =
            even(2) / (even(2 * searched) - even(searched)) * searched as f64 / outputs.len() as f64;
        self.weight_unit /= searched as f64;
        (self.impurity, self.is_pure) =
            (mean_impurity(outputs), outputs.iter().all(|output| output.classes == 1));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn sums_of_outputs<'a>(
        &self,
        loss: Loss,
        columns: &Columns,
        node: &NodeRows,
        ScorerBuffers { totals, classes, rates, moments, places, .. }: &'a mut ScorerBuffers,
    ) -> Result<(Totals<'a>, NodeY<'a>)> {
        let all = node.outputs.iter().enumerate().map(|(index, output)| (is_searched(index, output), output));
        let (count, rows) = (all.clone().filter(|output| output.0).count(), &*node.rows.live);
        totals.clear();
        if let Loss::Classes(loss) = loss {
            let places = places.scratch(columns.sample.labels.len())?;
            let (classes, mut later, mut index) = (classes.scratch(rows.len() * count)?, &node.runs[..], 0);
            for ((is_searched, output), y) in all.zip(columns.outputs()) {
                let runs = later.split_off(..output.classes).unwrap_or_default();
                if is_searched {
                    for run in runs {
                        places[run.class as usize] = totals.len() as u16;
                        totals.try_push(run.weight)?;
                    }
                    let own = classes[index..].iter_mut().step_by(count);
                    own.zip(rows).for_each(|(class, &row)| *class = places[y.class(row)]);
                    index += 1;
                }
            }
            let impurity = loss.impurity(totals.iter().copied(), self.search_weight * count as f64);
            (1..totals.len()).rev().for_each(|class| totals[class - 1] += totals[class]);
            return Ok((Totals::new(totals, impurity), NodeY::Outputs(Outputs::Classes { count, classes })));
        }
        let (moments, grid) = (moments.scratch(rows.len() * count + LANES)?, Grid::new(self.search_weight));
        let (weights, scale) = (node.terms.weights.as_deref(), 1.0 / self.value_unit);
        totals.try_push(self.search_weight)?;
        rates.clear();
        for (index, ((_, output), y)) in all.zip(columns.outputs()).filter(|(output, _)| output.0).enumerate()
        {
            let mut sum = 0.0;
            for ((moment, &row), place) in moments[index..].iter_mut().step_by(count).zip(rows).zip(0..) {
                let weight = weights.map_or(1.0, |weights: &[f64]| weights[place]);
                *moment = grid.round((y.get(row) - output.mean) * scale * weight);
                sum += *moment;
            }
            totals.try_push(sum)?;
            rates.try_push(self.rate(output.mean, node.outputs.len()))?;
        }
        let y = match count {
            1 => NodeY::Numbers(&moments[..rows.len()]),
            _ => NodeY::Outputs(Outputs::Numbers { moments, rates }),
        };
        Ok((Totals { rate: &rates[0], ..Totals::new(totals, self.search_impurity) }, y))
    }
}
