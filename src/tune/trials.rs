//! Grows trees without some rows, and scores them on those.

use super::curves::{Curve, Grid};
use crate::data::Sample;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::memory;
use crate::prune::held_out::HeldOut;
use crate::recipe::{Data, Recipe};
use crate::settings::Params;
use crate::table::root::Table;
use crate::workers::Workers;

pub(super) struct Trials<'a> {
    pub data: Data<'a>,
    pub table: &'a Table<'a>,
    /// The folds that are scored; 0 with a validation set.
    pub folds: usize,
    /// By row of `x`.
    pub fold_of: &'a [u8],
    pub workers: &'a Workers,
}

impl<'a> Trials<'a> {
    /// For each candidate, those of each fold.
    pub fn curves(&self, candidates: &[Params], grid: &Grid) -> Result<Vec<Vec<Curve>>> {
        let trials = self.folds.max(1);
        self.workers.map(0..candidates.len() * trials, |task| {
            let recipe = Recipe::new(&candidates[task / trials], self.data)?.before_cost_complexity();
            self.run(&recipe, task % trials, |draft, held_out| grid.curves(draft, held_out, self.workers))
        })
    }

    /// The held-out error of these very settings, over all the folds.
    pub fn error(&self, params: &Params) -> Result<f64> {
        let recipe = Recipe::new(params, Data { validation: None, ..self.data })?;
        let errors = self.workers.map(0..self.folds.max(1), |fold| {
            self.run(&recipe, fold, |draft, held_out| {
                let (tree, task) = (draft.tree(), self.data.sample.task());
                Ok(held_out.total_error(&Estimates::new(
                    tree,
                    task,
                    params.shrinkage,
                    &recipe.rules.requirements,
                )?))
            })
        })?;
        Ok(errors.iter().sum())
    }

    fn run<T>(
        &self,
        recipe: &Recipe,
        fold: usize,
        score: impl Fn(&Draft, &HeldOut) -> Result<T>,
    ) -> Result<T> {
        let table = self.table.subset(|row| usize::from(self.fold_of[row as usize]) != fold, self.workers)?;
        let draft = recipe.fit(table, &self.in_folds(|own| own != fold)?, self.workers)?;
        let (source, rows) = self.held_out(|own| own == fold)?;
        score(&draft, &HeldOut::new(&draft, source, &rows, &recipe.rules, self.workers)?)
    }

    pub fn held_out(&self, accept: impl Fn(usize) -> bool) -> Result<(&'a Sample<'a>, Vec<u32>)> {
        match self.data.validation {
            Some(validation) => Ok((validation, memory::copied(&validation.rows)?)),
            None => Ok((self.data.sample, self.in_folds(accept)?)),
        }
    }

    fn in_folds(&self, accept: impl Fn(usize) -> bool) -> Result<Vec<u32>> {
        let rows = self.data.sample.rows.iter().copied();
        memory::collect(rows.filter(|&row| accept(self.fold_of[row as usize].into())))
    }
}
