//! The random forest that labels synthetic rows, and says which training rows are neighbours.

use ndarray::{ArrayView2, Axis};

use super::Guide;
use crate::grow::{self, Table, mix};
use crate::limits::MAX_MAGNITUDE;
use crate::prune::routes::Routes;
use crate::route::{BLOCK, Router};
use crate::tree::heaviest;
use crate::{Criterion, MaxFeatures, Params, Result, Tree, Value, memory};

pub(super) const TREES: usize = 24;
/// Each tree leaves out one row in so many.
const LEFT_OUT: u64 = 5;
const ROWS_PER_TASK: usize = 8 * BLOCK;

pub(super) struct Member {
    tree: Tree,
    router: Router,
    /// Places in the list of training rows, by class and then by leaf, so that like rows lie together.
    pub order: Vec<u32>,
}

pub(super) struct Forest {
    pub members: Vec<Member>,
}

impl Forest {
    pub fn grow(guide: &Guide, table: &Table, rows: &[u32]) -> Result<Self> {
        let Guide { sample, workers, .. } = *guide;
        let columns = sample.read_columns(guide.schema).count();
        let params = if sample.is_classification() {
            let max_features = MaxFeatures::Count((columns as f64).sqrt().round() as usize);
            Params { criterion: Some(Criterion::Entropy), max_features, ..Params::default() }
        } else {
            Params {
                max_features: MaxFeatures::Count(columns.div_ceil(2)),
                min_samples_leaf: 2,
                ..Params::default()
            }
        };
        let mut places = memory::zeroed::<u32>(sample.x.rows())?;
        rows.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
        let members = workers.map(0..TREES as u64, |index| {
            let seed = mix(guide.params.seed, index);
            // One row is always kept, so that no tree is left without any.
            let is_kept = |row: u32| {
                let place = u64::from(places[row as usize]);
                place == index % rows.len() as u64 || !mix(seed, place).is_multiple_of(LEFT_OUT)
            };
            let tree =
                grow::grow(table.subset(is_kept, workers)?, &Params { seed, ..params.clone() }, workers)?;
            let leaves = Routes::new(&tree)?.ends(sample.x, rows, workers)?;
            let mut order = memory::collect(0..rows.len() as u32)?;
            order.sort_unstable_by_key(|&place| {
                (sample.class(rows[place as usize]), leaves[place as usize], mix(!seed, place.into()))
            });
            Ok(Member { router: Router::new(&tree, sample.x.columns())?, tree, order })
        })?;
        Ok(Self { members })
    }

    /// Writes each row's class index, or its number.
    pub fn predict<T: Value>(&self, guide: &Guide, x: ArrayView2<T>, out: &mut [f64]) -> Result<()> {
        let (classes, level) = (guide.sample.labels.len(), guide.workers.level());
        let width = classes.max(1);
        let tasks = x.axis_chunks_iter(Axis(0), ROWS_PER_TASK).zip(out.chunks_mut(ROWS_PER_TASK));
        guide.workers.map(tasks, |(x, out)| {
            let mut votes = memory::zeroed::<f64>(BLOCK * width)?;
            for (x, out) in x.axis_chunks_iter(Axis(0), BLOCK).zip(out.chunks_mut(BLOCK)) {
                let leaves = &mut [0; BLOCK][..out.len()];
                votes.fill(0.0);
                for Member { tree, router, .. } in &self.members {
                    router.route_block(level, tree, &x.into(), 0, leaves);
                    for (&leaf, votes) in leaves.iter().zip(votes.chunks_exact_mut(width)) {
                        let summary = tree.summary(leaf as usize);
                        votes[0] += summary.mean;
                        summary
                            .classes
                            .iter()
                            .for_each(|total| votes[total.class] += total.weight / summary.weight);
                    }
                }
                for (out, votes) in out.iter_mut().zip(votes.chunks_exact(width)) {
                    *out = match classes {
                        0 => (votes[0] / self.members.len() as f64).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE),
                        _ => heaviest(votes.iter().copied()).unwrap_or(0) as f64,
                    };
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}
