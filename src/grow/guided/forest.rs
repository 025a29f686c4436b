//! The random forest that labels synthetic rows, and says which training rows are neighbours.

use ndarray::{ArrayView2, Axis};

use crate::data::Value;
use crate::error::Result;
use crate::grow::greedy;
use crate::limits::MAX_MAGNITUDE;
use crate::loss::Criterion;
use crate::loss::y::Task;
use crate::memory;
use crate::random::mix;
use crate::route::{BLOCK, Router};
use crate::split::limits::Limits;
use crate::split::rules::{Branching, Ranking, Rules};
use crate::table::root::Table;
use crate::tree::{Tree, heaviest};
use crate::workers::Workers;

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
    task: Task,
}

impl Forest {
    /// `table` holds these `rows` of `x`.
    pub fn grow(table: &Table, rows: &[u32], trees: usize, seed: u64, workers: &Workers) -> Result<Self> {
        let (sample, columns) = (table.columns.sample, table.columns.read.len().max(1));
        let (criterion, drawn_columns, min_samples_leaf) = match sample.task() {
            Task::Classes(_) => (Criterion::Entropy, (columns as f64).sqrt().round() as usize, 1),
            Task::Numbers => (Criterion::SquaredError, columns.div_ceil(2), 2),
        };
        let (loss, limits) = (criterion.loss(), Limits { min_samples_leaf, ..Limits::NONE });
        let mut places = memory::zeroed::<u32>(sample.x.rows())?;
        rows.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
        let members = workers.map(0..trees as u64, |index| {
            let seed = mix(seed, index);
            // One row is always kept, so that no tree is left without any.
            let is_kept = |row: u32| {
                let place = u64::from(places[row as usize]);
                place == index % rows.len() as u64 || !mix(seed, place).is_multiple_of(LEFT_OUT)
            };
            let rules = Rules {
                loss,
                branching: Branching::TwoWay,
                ranking: Ranking::Gain,
                limits,
                drawn_columns,
                is_random: false,
                seed,
                requirements: Default::default(),
            };
            let tree = greedy::grow(table.subset(is_kept, workers)?, &rules, workers)?;
            let (router, mut leaves) = (Router::new(&tree, sample.x.columns())?, memory::zeroed(rows.len())?);
            router.hops.descend(&tree, sample.x, rows, &mut leaves, workers)?;
            let key = |place: usize| {
                (sample.y.class(rows[place]), leaves[place], mix(!seed, place as u64), place as u32)
            };
            let mut keys = memory::collect((0..rows.len()).map(key))?;
            workers.sort_by(&mut keys, &Ord::cmp)?;
            let order = memory::collect(keys.iter().map(|key| key.3))?;
            Ok(Member { tree, router, order })
        })?;
        Ok(Self { members, task: sample.task() })
    }

    /// Writes each row's class index, or its number.
    pub fn predict<T: Value>(&self, x: ArrayView2<T>, out: &mut [f64], workers: &Workers) -> Result<()> {
        let width = if let Task::Classes(classes) = self.task { classes } else { 1 };
        let tasks = x.axis_chunks_iter(Axis(0), ROWS_PER_TASK).zip(out.chunks_mut(ROWS_PER_TASK));
        workers.map(tasks, |(x, out)| {
            let mut votes = memory::zeroed::<f64>(BLOCK * width)?;
            let mut scratch = Vec::new();
            for (x, out) in x.axis_chunks_iter(Axis(0), BLOCK).zip(out.chunks_mut(BLOCK)) {
                let leaves = &mut [0; BLOCK][..out.len()];
                votes.fill(0.0);
                for Member { tree, router, .. } in &self.members {
                    router.route_block(workers.level(), tree, &x.into(), 0, leaves, &mut scratch)?;
                    for (&leaf, votes) in leaves.iter().zip(votes.chunks_exact_mut(width)) {
                        let leaf = tree.summary(leaf as usize);
                        match self.task {
                            Task::Classes(_) => leaf
                                .classes
                                .iter()
                                .for_each(|total| votes[total.class] += total.weight / leaf.weight),
                            Task::Numbers => votes[0] += leaf.mean,
                        }
                    }
                }
                for (out, votes) in out.iter_mut().zip(votes.chunks_exact(width)) {
                    *out = match self.task {
                        Task::Classes(_) => heaviest(votes.iter().copied()).unwrap_or(0) as f64,
                        Task::Numbers => {
                            (votes[0] / self.members.len() as f64).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
                        }
                    };
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}
