//! The one builder.

use crate::data::Sample;
use crate::workers::Workers;
use crate::{Params, Result, Schema, Tree};

/// A sample's columns, sorted or coded for growth.
pub(crate) struct Table<'a> {
    sample: &'a Sample<'a>,
}

impl<'a> Table<'a> {
    /// Sorts each column once. For ID3 it also cuts the numeric ones; any other table suits CART and C4.5 alike.
    pub fn encode(
        sample: &'a Sample,
        _schema: &Schema,
        _params: &Params,
        _workers: &Workers,
    ) -> Result<Self> {
        let _ = sample;
        unimplemented!()
    }

    /// A table of the rows of `x` that `keep` accepts, at least one, without sorting again.
    pub fn subset(&self, _keep: impl Fn(u32) -> bool, _workers: &Workers) -> Result<Self> {
        unimplemented!()
    }
}

/// Grows an unpruned tree.
pub(crate) fn grow(_table: Table, _params: &Params, _workers: &Workers) -> Result<Tree> {
    unimplemented!()
}
