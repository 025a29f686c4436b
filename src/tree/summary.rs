//! What a node keeps of its training rows.

/// The training rows of one class in one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClassTotal {
    /// An index into [`Model::classes`](crate::Model::classes).
    pub class: usize,
    /// Above 0.
    pub weight: f64,
    /// Its rows; 0 in a weighted tree from a file of format version 1, which did not keep them.
    pub rows: usize,
}

/// One of several outputs in one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OutputSummary {
    /// As [`Summary::impurity`].
    pub impurity: f64,
    /// As [`Summary::mean`].
    pub mean: f64,
    /// How many of the node's [`classes`](Summary::classes) are this output's.
    pub classes: usize,
}

/// What a node knows of the training rows that reached it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary<'a> {
    /// Their number.
    pub rows: usize,
    /// Their total weight; above 0.
    pub weight: f64,
    /// By the criterion: their Gini impurity, entropy in bits, variance, or other mean loss. With several outputs, the
    /// mean of theirs.
    pub impurity: f64,
    /// Their weighted mean of y, or its median or quantile under those criteria; 0 in a classifier, or with several
    /// outputs.
    pub mean: f64,
    /// The classes that are present, in rising order; empty in a regressor.
    pub classes: &'a [ClassTotal],
    /// Empty unless there are several.
    pub outputs: &'a [OutputSummary],
}

impl<'a> Summary<'a> {
    /// The number of outputs.
    #[inline]
    pub fn output_count(&self) -> usize {
        self.outputs.len().max(1)
    }

    /// The same rows, as a tree of each output alone would sum them up.
    #[inline]
    pub fn each_output(self) -> impl Iterator<Item = Summary<'a>> + Clone {
        let mut start = 0;
        (0..self.output_count()).map(move |index| {
            let own = self.output_from(index, start);
            start += own.classes.len();
            own
        })
    }

    /// One of [`each_output`](Self::each_output).
    pub(crate) fn output(self, index: usize) -> Self {
        let earlier = &self.outputs[..if self.classes.is_empty() { 0 } else { index }];
        self.output_from(index, earlier.iter().map(|output| output.classes).sum())
    }

    #[inline]
    fn output_from(self, index: usize, first_total: usize) -> Self {
        let Some(&OutputSummary { impurity, mean, classes }) = self.outputs.get(index) else { return self };
        Self { impurity, mean, classes: &self.classes[first_total..][..classes], outputs: &[], ..self }
    }

    /// The heaviest class, or the lowest of those that tie; 0 in a regressor.
    pub fn majority(&self) -> usize {
        heaviest(self.classes.iter().map(|total| total.weight)).map_or(0, |index| self.classes[index].class)
    }
}

/// The index of the greatest weight. Weights that differ by rounding alone tie, and the first wins.
pub(crate) fn heaviest(weights: impl Iterator<Item = f64> + Clone) -> Option<usize> {
    let level = weights.clone().fold(0.0, f64::max) * (1.0 - 1e-11);
    weights.into_iter().position(|weight| weight >= level)
}
