//! Grows subtrees one after another, and gives the large ones to other threads.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::step::{OpenLeaf, Scratch, Stepper};
use crate::error::{Error, Result};
use crate::memory;
use crate::tree::Tree;
use crate::workers::Pool;

/// Subtrees for each thread: enough that they all finish at about the same time.
const TASKS_PER_THREAD: usize = 32;
/// The fewest cells in a subtree that goes to another thread.
const TASK_CELLS: usize = 1500;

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
    pub fn whole(tree: Tree) -> Result<Self> {
        Ok(Self { parts: memory::collect([Part { id: 0, graft: (0, 0), tree }])?, least_rows: usize::MAX })
    }

    pub fn join(mut self) -> Result<Tree> {
        self.parts.sort_unstable_by_key(|part| part.id);
        let trees = memory::collect(self.parts.iter().map(|part| &part.tree))?;
        let mut grafts = memory::collect(self.parts[1..].iter().map(|part| (part.graft, part.id)))?;
        grafts.sort_unstable();
        Tree::rebuilt(&trees, |part, node, _| {
            let may_be_graft = trees[part].summary(node).rows >= self.least_rows;
            let graft =
                may_be_graft.then(|| grafts.binary_search_by_key(&(part, node), |graft| graft.0).ok());
            graft.flatten().map_or((part, node), |graft| (grafts[graft].1, 0))
        })
    }
}

/// Grows all that lies below `root`, which is the one node of `tree`.
pub(super) fn grow(stepper: &Stepper, root: OpenLeaf, tree: Tree) -> Result<Parts> {
    let (part, threads) = (Part { id: 0, graft: (0, 0), tree }, stepper.workers.threads());
    let least_rows = (stepper.total_rows / (threads * TASKS_PER_THREAD))
        .max(TASK_CELLS / stepper.columns.all.len())
        .max(2);
    let (scratch, parts, error) = Default::default();
    let tasks = Tasks { stepper, least_rows, started: AtomicUsize::new(1), scratch, parts, error };
    if threads > 1 {
        rayon::scope(|scope| tasks.run(root, part, Some(scope)));
    } else {
        tasks.run(root, part, None);
    }
    let parts = std::mem::take(&mut *tasks.parts.items());
    tasks.error.into_inner().map_or(Ok(Parts { parts, least_rows }), Err)
}

/// What the tasks of one tree share.
struct Tasks<'a> {
    stepper: &'a Stepper<'a>,
    least_rows: usize,
    started: AtomicUsize,
    scratch: Pool<Scratch>,
    parts: Pool<Part>,
    error: OnceLock<Error>,
}

impl Tasks<'_> {
    fn run<'s>(&'s self, root: OpenLeaf<'s>, part: Part, scope: Option<&rayon::Scope<'s>>) {
        let mut scratch = self.scratch.take();
        let grown = self.grow_part(root, part, &mut scratch, scope);
        match grown.and_then(|part| memory::TryVec::try_push(&mut *self.parts.items(), part)) {
            Ok(()) => self.scratch.give(scratch),
            Err(error) => drop(self.error.set(error)),
        }
    }

    fn grow_part<'s>(
        &'s self,
        root: OpenLeaf<'s>,
        mut part: Part,
        scratch: &mut Scratch,
        scope: Option<&rayon::Scope<'s>>,
    ) -> Result<Part> {
        let (stepper, size) = (self.stepper, |leaf: &OpenLeaf| leaf.rows.statistics.rows);
        let (mut open, mut settled) = (memory::collect([root])?, 0);
        while let Some(mut leaf) = open.pop() {
            let (first_new, rows) = (open.len(), size(&leaf));
            if let Some(split) = stepper.best_split(&mut leaf, scratch)? {
                stepper.split(leaf, &split, scratch, &mut part.tree, &mut open)?;
            }
            settled += rows - open[first_new..].iter().map(size).sum::<usize>();
            if settled > 1024 {
                stepper.workers.advance(std::mem::take(&mut settled));
            }
            // The smallest child goes first, which keeps the stack short. Large siblings go to other threads.
            open[first_new..].sort_unstable_by_key(|child| Reverse(size(child)));
            let Some(scope) = scope.filter(|_| rows >= self.least_rows) else { continue };
            let large = open[first_new..].iter().take_while(|child| size(child) >= self.least_rows).count();
            for mut child in open.drain(first_new + large.min(1)..first_new + large) {
                let (mut tree, graft) = (Tree::default(), (part.id, child.index));
                child.index = tree.push(part.tree.summary(child.index))?;
                let part = Part { id: self.started.fetch_add(1, Relaxed), graft, tree };
                scope.spawn(move |scope| self.run(child, part, Some(scope)));
            }
        }
        stepper.workers.advance(settled);
        stepper.finish(&mut part.tree, scratch)?;
        Ok(part)
    }
}
