//! The ways to choose a column's cuts.

use super::bisection::{Stop, bisect};
use super::{kmeans, optimal};
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::scorer::Scorer;
use crate::loss::Criterion;
use crate::memory::{self, TryVec};
use crate::split::threshold;
use crate::table::columns::{Columns, FEW_VALUES};
use crate::table::root::Table;
use crate::table::statistics::{ClassLists, ScorerBuffers, Statistics, TermBuffers};
use crate::tree::ClassTotal;
use crate::workers::Workers;

/// Up to this many whole numbers are discrete even if no two rows share one.
const HANDFUL: usize = 4;

/// Those with a number make at most that many intervals.
#[derive(Clone, Copy)]
pub(crate) enum Method {
    Mdl,
    Bisection(usize),
    Optimal(usize),
    KMeans(usize),
}

/// A bisection must gain `min_info_gain` bits.
pub(crate) fn discretise<'t>(
    table: Table<'t>,
    method: Method,
    min_info_gain: f64,
    workers: &Workers,
) -> Result<Table<'t>> {
    let (loss, mut classes) = (Criterion::Entropy.loss(), ClassLists::default());
    let (mut term_buffers, mut buffers) =
        (TermBuffers::new(&table.columns, table.rows.len())?, ScorerBuffers::default());
    let mut terms = term_buffers.terms();
    let root = Statistics::of(&table.columns, loss, &table.rows, &mut terms, &mut classes, workers)?;
    let scorer = &root.scorer(loss, &classes.runs, &terms, &mut buffers, workers)?;
    let row_weight = table.columns.sample.row_weight / root.weight_unit;
    table.into_intervals(scorer, |columns: &Columns, column, scorer: &Scorer, list: &[Entry]| {
        let value = |entry| columns.value(entry::row(entry) as u32, column);
        let bisect = |stop| bisect(scorer, list, stop, min_info_gain);
        let places = match method {
            Method::Mdl if is_discrete(scorer, list, value, row_weight) => {
                memory::collect((1..list.len()).filter(|&place| entry::starts_run(list[place])))
            }
            Method::Mdl => bisect(Stop::ByMdl { row_weight, has_repeats: columns.sample.has_repeats }),
            Method::Bisection(most) => bisect(Stop::AtIntervals(most)),
            Method::KMeans(_) => bisect(Stop::AtIntervals(usize::MAX)),
            Method::Optimal(most) => optimal_places(columns, scorer, list, most),
        }?;
        let mut cuts = memory::with_capacity(places.len())?;
        for place in places {
            cuts.push(threshold::in_column(columns, column, [list[place - 1], list[place]].map(value))?);
        }
        match method {
            Method::KMeans(most) if cuts.len() >= most => kmeans::merge_cuts(&cuts, most - 1, workers),
            _ => Ok(cuts),
        }
    })
}

/// Whether the column is a few whole numbers, such as codes. Past a handful they must also repeat, since the
/// measurements of a small table are few as well.
fn is_discrete(scorer: &Scorer, list: &[Entry], value: impl Fn(Entry) -> f64, row_weight: f64) -> bool {
    let values = entry::runs(list).take(FEW_VALUES + 1).count();
    let rows = || list.iter().map(|&entry| scorer.weight(entry)).sum::<f64>() / row_weight;
    values <= FEW_VALUES
        && entry::runs(list).all(|run| value(run[0]).fract() == 0.0)
        && (values <= HANDFUL || rows().round() >= 2.0 * values as f64)
}

fn optimal_places(columns: &Columns, scorer: &Scorer, list: &[Entry], most: usize) -> Result<Vec<usize>> {
    let mut weights = memory::filled(columns.class_ends.len(), 0.0)?;
    let (mut totals, mut starts) = (Vec::new(), memory::filled(1, (0, 0))?);
    for run in entry::runs(list) {
        let (place, first) = starts[starts.len() - 1];
        for &entry in run {
            let class = columns.y.class(entry::row(entry) as u32);
            if weights[class] == 0.0 {
                totals.try_push(ClassTotal { class, ..ClassTotal::default() })?;
            }
            weights[class] += scorer.weight(entry);
        }
        totals[first..].sort_unstable_by_key(|total| total.class);
        totals[first..].iter_mut().for_each(|total| total.weight = std::mem::take(&mut weights[total.class]));
        starts.try_push((place + run.len(), totals.len()))?;
    }
    let runs = memory::collect(starts.windows(2).map(|pair| &totals[pair[0].1..pair[1].1]))?;
    let cuts = optimal::optimal_cuts(&runs, weights.len(), most, scorer.workers)?;
    memory::collect(cuts.into_iter().map(|run| starts[run].0))
}
