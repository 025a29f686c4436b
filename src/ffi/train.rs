//! Calls that learn from a dataset.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::handle::cdtree_tree;
use super::pointers::{
    Buffer, check_places, cleared, input, output, put, require_bookkeeping_room, required,
};
use super::status::{Outcome, cdtree_status, guard};
use super::views::{TRAINING, VALIDATION, cdtree_dataset};
use crate::memory::TryVec;
use crate::{Params, Result, Trainer};

/// Told the share of a build that is done, from 0 to 1. Returns 0 to go on; anything else ends the build with
/// CDTREE_ERROR_CANCELLED. It must not use the handle that is being built, throw, or `longjmp`.
pub type cdtree_progress = Option<unsafe extern "C" fn(share: f64, user_data: *mut c_void) -> i32>;

#[derive(Clone, Copy, Default)]
pub(super) struct Callback {
    pub function: cdtree_progress,
    pub user_data: *mut c_void,
}

// SAFETY: the core calls a reporter only on the thread that called the library.
unsafe impl Sync for Callback {}

impl Callback {
    /// Returns whether to go on.
    pub fn reporter(&self) -> Option<impl Fn(f64) -> bool + Sync> {
        // SAFETY: whoever set the function and its data keeps both valid while they are set.
        self.function.map(|function| move |share| unsafe { function(share, { self }.user_data) } == 0)
    }
}

impl cdtree_tree {
    /// Runs `job` on a trainer that has this handle's threads, schema and callback.
    pub(super) fn train<'v, T>(
        &self,
        params: &Params,
        groups: Option<&[i64]>,
        job: impl FnOnce(Trainer<'_, 'v>) -> Result<T>,
    ) -> Outcome<T> {
        require_bookkeeping_room()?;
        let mut report = self.progress.reporter();
        let mut trainer = Trainer::new(params).threads(self.threads).output_names(&self.output_names);
        if let Some(schema) = &self.schema {
            trainer = trainer.schema(schema);
        }
        if let Some(groups) = groups {
            trainer = trainer.groups(groups);
        }
        if let Some(report) = &mut report {
            trainer = trainer.progress(report);
        }
        Ok(job(trainer)?)
    }

    /// Takes on `params` and the new tree, or neither. The datasets must be valid.
    pub(super) unsafe fn fit(
        &mut self,
        params: Params,
        training: &cdtree_dataset,
        validation: Option<&cdtree_dataset>,
        groups: Option<&[i64]>,
    ) -> Outcome {
        // SAFETY: the same contract.
        let (training, validation) = unsafe {
            (
                training.view(TRAINING, self.outputs)?,
                validation.map(|data| data.view(VALIDATION, self.outputs)).transpose()?,
            )
        };
        let model = self.train(&params, groups, |trainer| match validation {
            Some(validation) => trainer.validation(validation).fit(&training),
            None => trainer.fit(&training),
        })?;
        (self.params, self.model) = (params, Some(Arc::new(model)));
        Ok(())
    }
}

/// Has later builds call `callback(share, user_data)`: at the start, at the end, and about 20 times a second
/// between, always on the thread that called the build. NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_progress(
    tree: Option<&mut cdtree_tree>,
    callback: cdtree_progress,
    user_data: *mut c_void,
) -> cdtree_status {
    guard(|| {
        required(tree, "tree")?.progress = Callback { function: callback, user_data };
        Ok(())
    })
}

/// Builds a classifier from labels, or a regressor from values, in place of any earlier tree.
///
/// `validation` may be NULL. Otherwise its rows prune the tree by reduced error, or guide "auto".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_fit(
    tree: Option<&mut cdtree_tree>,
    training: Option<&cdtree_dataset>,
    validation: Option<&cdtree_dataset>,
) -> cdtree_status {
    guard(|| {
        let tree = required(tree, "tree")?;
        // SAFETY: the header's rule on pointers.
        unsafe { tree.fit(tree.params.clone(), required(training, "training")?, validation, None) }
    })
}

/// Like `cdtree_fit`, with a group for each training row, such as its patient: any `count` numbers. "auto" keeps the
/// rows of one group in one fold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_fit_with_groups(
    tree: Option<&mut cdtree_tree>,
    training: Option<&cdtree_dataset>,
    validation: Option<&cdtree_dataset>,
    groups: *const i64,
    count: usize,
) -> cdtree_status {
    guard(|| {
        let (tree, training) = (required(tree, "tree")?, required(training, "training")?);
        // SAFETY: the header's rule on pointers.
        unsafe { tree.fit(tree.params.clone(), training, validation, Some(input(groups, count, "groups")?)) }
    })
}

/// Finds the rising cuts that ID3 makes in each column with the handle's settings; it builds no tree.
///
/// Column c's cuts are `(*cuts)[offsets[c]]` up to, but not including, `(*cuts)[offsets[c + 1]]`. `offsets` has
/// `places` places, one more than there are columns. `*cuts` is for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_find_cuts(
    tree: Option<&cdtree_tree>,
    training: Option<&cdtree_dataset>,
    offsets: *mut usize,
    places: usize,
    cuts: Option<&mut MaybeUninit<*mut f64>>,
) -> cdtree_status {
    guard(|| {
        let cuts = cleared(cuts, "cuts")?;
        let tree = required(tree, "tree")?;
        // SAFETY: the header's rule on pointers.
        let (data, offsets) = unsafe {
            (
                required(training, "training")?.view(TRAINING, tree.outputs)?,
                output(offsets, places, "offsets")?,
            )
        };
        check_places(places, data.x.columns() + 1, "offsets")?;
        let mut all = Vec::new();
        offsets[0] = 0;
        for (end, column) in
            offsets[1..].iter_mut().zip(tree.train(&tree.params, None, |trainer| trainer.cuts(&data))?)
        {
            all.try_extend(column)?;
            *end = all.len();
        }
        *cuts = Buffer::copy(&all)?.release();
        Ok(())
    })
}

/// Lists every step of cost-complexity pruning, from the tree that the handle's settings grow down to its root.
/// It leaves the handle's tree alone.
///
/// `(*alphas)[i]` is the least "ccp_alpha" that takes step i, and `(*impurities)[i]` is the weighted impurity of
/// the leaves after it. Both have `*steps` entries, and are for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_cost_complexity_path(
    tree: Option<&cdtree_tree>,
    training: Option<&cdtree_dataset>,
    alphas: Option<&mut MaybeUninit<*mut f64>>,
    impurities: Option<&mut MaybeUninit<*mut f64>>,
    steps: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (alphas, impurities) = (cleared(alphas, "alphas"), cleared(impurities, "impurities"));
        let (alphas, impurities, tree) = (alphas?, impurities?, required(tree, "tree")?);
        // SAFETY: the header's rule on pointers.
        let data = unsafe { required(training, "training")?.view(TRAINING, tree.outputs) }?;
        let path = tree.train(&tree.params, None, |trainer| trainer.cost_complexity_path(&data))?;
        put(steps, "steps", path.alphas.len())?;
        let copies = (Buffer::copy(&path.alphas)?, Buffer::copy(&path.impurities)?);
        (*alphas, *impurities) = (copies.0.release(), copies.1.release());
        Ok(())
    })
}
