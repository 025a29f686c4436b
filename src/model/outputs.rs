//! A tree that predicts several things at once.

use std::ops::Range;

use super::Model;
use crate::error::{Result, ensure};
use crate::memory;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Output {
    /// Empty if it has none.
    pub name: String,
    /// Its place in [`Model::classes`].
    pub classes: Range<usize>,
}

impl Output {
    /// One for each range of classes, if there are several. `names` may be empty.
    pub fn list(names: &[String], classes: &[Range<usize>]) -> Result<Vec<Self>> {
        let (given, count) = (names.len(), classes.len());
        ensure!(
            given == 0 || given == count,
            Shape,
            "there are {given} output names, but y has {count} outputs"
        );
        let mut outputs = memory::with_capacity(count)?;
        for (index, classes) in classes.iter().cloned().enumerate().filter(|_| count > 1) {
            outputs.push(Self { name: memory::string(names.get(index).map_or("", |name| name))?, classes });
        }
        Ok(outputs)
    }
}

impl Model {
    /// `outputs` must be those of the tree's summaries.
    pub(crate) fn with_outputs(self, outputs: Vec<Output>) -> Self {
        Self { outputs, ..self }
    }

    /// Empty unless there are several.
    pub(crate) fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// How many labels or numbers it predicts for a row.
    #[inline]
    pub fn output_count(&self) -> usize {
        self.estimates.outputs
    }

    /// The place of one output's labels in [`classes`](Self::classes). It panics if there is no such output.
    pub fn class_range(&self, output: usize) -> Range<usize> {
        match (&self.outputs[..], output) {
            ([], 0) => 0..self.classes.len(),
            (all, _) => all[output].classes.clone(),
        }
    }

    /// A model of one output alone, with the same nodes and the same predictions.
    pub fn output(&self, index: usize) -> Result<Self> {
        let count = self.output_count();
        ensure!(index < count, Parameter, "output is {index}, but the tree has {count} outputs");
        let (own, mut schema) = (self.class_range(index), self.schema.try_clone()?);
        if let Some(output) = self.outputs.get(index) {
            schema.target = memory::string(&output.name)?;
        }
        let (tree, classes) = (self.tree.of_output(index, own.start)?, memory::copied(&self.classes[own])?);
        Ok(Self::new(tree, schema, classes, self.params.clone(), None)?
            .with_observed(memory::copied(&self.observed)?))
    }

    /// Fails if there are several outputs, which `what` does not take.
    pub(crate) fn require_one_output(&self, what: &str) -> Result<()> {
        let count = self.output_count();
        ensure!(
            count == 1,
            Parameter,
            "{what} needs a tree of one output, but this has {count}; take each output's own tree first"
        );
        Ok(())
    }

    /// What a row that ends at `node` is given, for each output: a label, or a number.
    pub fn node_predictions(&self, node: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        let answer = |&own: &f64| self.classes.get(own as usize).map_or(own, |&label| label.into());
        self.estimates.of(node).iter().map(answer)
    }
}
