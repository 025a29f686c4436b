//! Cuts a numeric column into intervals, once, before ID3 grows.

mod bisection;
mod kmeans;
mod optimal;

use bisection::Stop;

use crate::grow::census::{Census, ClassLists, ClassRun, Terms};
use crate::grow::entry::{self, Entry};
use crate::grow::{FEW_VALUES, Outcomes, threshold};
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{ClassTotal, Criterion, Discretiser as Method, Params, Result};

/// What the columns of one table share: the root's classes and weights.
pub(crate) struct Discretiser<'a> {
    outcomes: &'a Outcomes,
    params: &'a Params,
    workers: &'a Workers,
    census: Census,
    runs: Vec<ClassRun>,
    weights: Vec<f64>,
    /// The weight that counts as one row.
    row_weight: f64,
}

impl<'a> Discretiser<'a> {
    pub fn new(
        outcomes: &'a Outcomes,
        rows: &[u32],
        row_weight: f64,
        params: &'a Params,
        workers: &'a Workers,
    ) -> Result<Self> {
        let (mut weights, mut classes) = (memory::zeroed(outcomes.weights.len())?, ClassLists::default());
        let mut terms = Terms { weights: &mut weights, moments: &mut [] };
        let census =
            Census::take(workers.level(), outcomes, Criterion::Entropy, rows, &mut terms, &mut classes)?;
        Ok(Self { outcomes, params, workers, census, runs: classes.runs, weights, row_weight })
    }

    /// The rising cuts of a column, from the list of its values that are not missing.
    pub fn cuts(
        &self,
        list: &[Entry],
        value: &dyn Fn(Entry) -> f64,
        precision: threshold::Precision,
    ) -> Result<Vec<f64>> {
        let Params { discretiser, max_bin, .. } = *self.params;
        let places = match (discretiser, max_bin) {
            (_, 0) if self.is_discrete(list, value) => {
                memory::collect((1..list.len()).filter(|&place| entry::starts_run(list[place])))?
            }
            (_, 0) => self.bisect(list, Stop::ByMdl)?,
            (Method::Bisection, _) => self.bisect(list, Stop::AtIntervals(max_bin))?,
            (Method::KMeans, _) => self.bisect(list, Stop::AtIntervals(usize::MAX))?,
            (Method::Optimal, _) => self.optimal_places(list)?,
        };
        let cut = |&place: &usize| threshold::between(value(list[place - 1]), value(list[place]), precision);
        let cuts = memory::collect(places.iter().map(cut))?;
        if discretiser == Method::KMeans && cuts.len() >= max_bin {
            kmeans::merge_cuts(&cuts, max_bin - 1, self.workers)
        } else {
            Ok(cuts)
        }
    }

    /// Whether the column is a few whole numbers, such as codes. Past a handful they must also repeat, since the
    /// measurements of a small table are few as well.
    fn is_discrete(&self, list: &[Entry], value: &dyn Fn(Entry) -> f64) -> bool {
        const HANDFUL: usize = 4;
        let values = entry::count_runs(list);
        let rows = || {
            let weights = list.iter().map(|&entry| self.weights.get(entry::row(entry)).unwrap_or(&1.0));
            weights.sum::<f64>() * self.census.weight_unit / self.row_weight
        };
        values <= FEW_VALUES
            && entry::runs(list).all(|run| value(run[0]).fract() == 0.0)
            && (values <= HANDFUL || rows().round() >= 2.0 * values as f64)
    }

    fn optimal_places(&self, list: &[Entry]) -> Result<Vec<usize>> {
        let mut weights = memory::filled(self.outcomes.class_ends.len(), 0.0)?;
        let (mut totals, mut starts) = (Vec::new(), memory::filled(1, (0, 0))?);
        for run in entry::runs(list) {
            let (place, first) = starts[starts.len() - 1];
            for row in run.iter().map(|&entry| entry::row(entry)) {
                let class = usize::from(self.outcomes.classes[row]);
                if weights[class] == 0.0 {
                    totals.try_push(ClassTotal { class, ..ClassTotal::default() })?;
                }
                weights[class] += self.weights.get(row).unwrap_or(&1.0);
            }
            totals[first..].sort_unstable_by_key(|total| total.class);
            totals[first..]
                .iter_mut()
                .for_each(|total| total.weight = std::mem::take(&mut weights[total.class]));
            starts.try_push((place + run.len(), totals.len()))?;
        }
        let runs = memory::collect(starts.windows(2).map(|pair| &totals[pair[0].1..pair[1].1]))?;
        let cuts = optimal::optimal_cuts(&runs, weights.len(), self.params.max_bin, self.workers)?;
        memory::collect(cuts.into_iter().map(|run| starts[run].0))
    }
}
