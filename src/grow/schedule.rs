//! The order in which nodes are split, and on which thread. The tree does not depend on either.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::divide::Division;
use super::search::{Choice, Histogram, Search};
use super::{Builder, Node, criterion};
use crate::memory::{self, TryVec};
use crate::{Error, Result, Tree};

/// Subtrees for each thread: enough that they all finish at about the same time.
const TASKS_PER_THREAD: usize = 32;
/// The fewest cells in a subtree that is offered to another thread.
const TASK_CELLS: usize = 1500;

/// Things that threads put down and pick up.
pub(super) struct Shelf<T>(Mutex<Vec<T>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Shelf<T> {
    fn items(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.items().pop().unwrap_or_default()
    }

    /// Drops the item if there is no room for it.
    pub fn give(&self, item: T) {
        drop(self.items().try_push(item));
    }
}

#[derive(Default)]
struct Scratch {
    search: Search,
    division: Division,
}

/// The piece of the tree that one task grew.
struct Part {
    id: usize,
    /// The part and the leaf that this part's root stands for.
    graft: (usize, usize),
    tree: Tree,
}

pub(super) struct Parts {
    parts: Vec<Part>,
    /// The fewest rows in a part's root.
    least_rows: usize,
}

impl Parts {
    pub fn join(mut self) -> Result<Tree> {
        self.parts.sort_unstable_by_key(|part| part.id);
        let trees = memory::collect(self.parts.iter().map(|part| &part.tree))?;
        let mut grafts = memory::collect(self.parts[1..].iter().map(|part| (part.graft, part.id)))?;
        grafts.sort_unstable();
        Tree::stitched(&trees, |part, node| {
            let may_be_graft = trees[part].summary(node).rows >= self.least_rows;
            let graft = may_be_graft
                .then(|| grafts.binary_search_by_key(&(part, node), |graft| graft.0).ok())
                .flatten();
            Some(graft.map_or((part, node), |graft| (grafts[graft].1, 0)))
        })
    }
}

/// What the tasks of one tree share.
struct Tasks {
    least_rows: usize,
    started: AtomicUsize,
    scratch: Shelf<Scratch>,
    parts: Shelf<Part>,
    error: Mutex<Option<Error>>,
}

impl<'b> Builder<'b> {
    /// Grows all that lies below `root`, which is the one node of `tree`.
    pub(super) fn grow_parts(&self, root: Node, tree: Tree) -> Result<Parts> {
        let part = Part { id: 0, graft: (0, 0), tree };
        let threads = self.workers.threads();
        if let Some(limit) = self.params.max_leaf_nodes {
            let parts = memory::collect([self.grow_best_first(root, part, limit)?])?;
            return Ok(Parts { parts, least_rows: usize::MAX });
        }
        let tasks = Tasks {
            least_rows: (self.total_rows / (threads * TASKS_PER_THREAD))
                .max(TASK_CELLS / self.features.columns.len())
                .max(2),
            started: AtomicUsize::new(1),
            scratch: Shelf::default(),
            parts: Shelf::default(),
            error: Mutex::new(None),
        };
        if threads > 1 {
            rayon::scope(|scope| self.run_task(root, part, &tasks, Some(scope)));
        } else {
            self.run_task(root, part, &tasks, None);
        }
        let parts = std::mem::take(&mut *tasks.parts.items());
        match tasks.error.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(error) => Err(error),
            None => Ok(Parts { parts, least_rows: tasks.least_rows }),
        }
    }

    fn run_task<'s>(
        &'s self,
        root: Node<'s>,
        part: Part,
        tasks: &'s Tasks,
        scope: Option<&rayon::Scope<'s>>,
    ) {
        let mut scratch = tasks.scratch.take();
        let grown = self.grow_depth_first(root, part, &mut scratch, tasks, scope);
        match grown.and_then(|part| tasks.parts.items().try_push(part)) {
            Ok(()) => tasks.scratch.give(scratch),
            Err(error) => *tasks.error.lock().unwrap_or_else(PoisonError::into_inner) = Some(error),
        }
    }

    fn grow_depth_first<'s>(
        &'s self,
        root: Node<'s>,
        mut part: Part,
        scratch: &mut Scratch,
        tasks: &'s Tasks,
        scope: Option<&rayon::Scope<'s>>,
    ) -> Result<Part> {
        let mut open = memory::collect([root])?;
        let mut settled = 0;
        while let Some(mut node) = open.pop() {
            let (first_new, rows) = (open.len(), node.census.rows);
            if let Some(choice) = self.choose(&mut node, &mut scratch.search)? {
                self.divide(
                    node,
                    &choice,
                    &mut scratch.search.histogram,
                    &mut scratch.division,
                    &mut part.tree,
                    &mut open,
                )?;
            }
            settled += rows - open[first_new..].iter().map(|child| child.census.rows).sum::<usize>();
            if settled > 1024 {
                self.workers.advance(std::mem::take(&mut settled));
            }
            // The smallest child goes first, which keeps the stack short. Large siblings go to other threads.
            open[first_new..].sort_unstable_by_key(|child| std::cmp::Reverse(child.census.rows));
            let Some(scope) = scope.filter(|_| rows >= tasks.least_rows) else { continue };
            let large =
                open[first_new..].iter().take_while(|child| child.census.rows >= tasks.least_rows).count();
            for mut child in open.drain(first_new + large.min(1)..first_new + large) {
                let mut tree = Tree::default();
                let graft = (part.id, child.index);
                child.index = tree.push(part.tree.summary(child.index))?;
                let part = Part { id: tasks.started.fetch_add(1, Relaxed), graft, tree };
                scope.spawn(move |scope| self.run_task(child, part, tasks, Some(scope)));
            }
        }
        self.workers.advance(settled);
        self.finish_splits(&mut part.tree, &mut scratch.division.route)?;
        Ok(part)
    }

    /// Always splits the leaf that gains most, until there are `limit` leaves.
    fn grow_best_first(&self, root: Node, mut part: Part, limit: usize) -> Result<Part> {
        let mut scratch = Scratch::default();
        let (mut open, mut frontier, mut leaves) = (memory::collect([root])?, BinaryHeap::new(), 1);
        while leaves < limit {
            frontier.try_reserve(open.len())?;
            for mut node in open.drain(..) {
                if let Some(choice) = self.choose(&mut node, &mut scratch.search)? {
                    let priority = criterion::rank(choice.gain * (node.census.weight / self.total_weight));
                    frontier.push(Waiting { priority, node, choice });
                }
            }
            let Some(Waiting { node, choice, .. }) = frontier.pop() else { break };

            if leaves + choice.branch_count() - 1 <= limit {
                let added = self.divide(
                    node,
                    &choice,
                    &mut Histogram::default(),
                    &mut scratch.division,
                    &mut part.tree,
                    &mut open,
                )? - 1;
                self.workers.advance(added * self.total_rows / limit);
                leaves += added;
            }
        }
        self.finish_splits(&mut part.tree, &mut scratch.division.route)?;
        Ok(part)
    }
}

/// A leaf and its best split. The greatest priority goes first, and then the oldest.
struct Waiting<'a> {
    priority: u64,
    node: Node<'a>,
    choice: Choice,
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority).then(other.node.index.cmp(&self.node.index))
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting<'_> {}
