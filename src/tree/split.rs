//! The question that a node asks of a row.

/// How a value that is present picks a branch. Category codes are held as `f64`, as they are in `x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test<'a> {
    /// Branch 0 when `x <= threshold`, else branch 1.
    Threshold(f64),
    /// Branch 0 for every value; only missing values take branch 1.
    Present,
    /// Branch `i` for `lower < x <= upper` of the `i`th `[lower, upper]`. The intervals rise and do not overlap,
    /// and the outer bounds may be infinite. A value in none of them stops at the node.
    Intervals(&'a [[f64; 2]]),
    /// Branch `i` for the `i`th of these rising codes. Any other value stops at the node.
    Categories(&'a [f64]),
    /// Two disjoint sets of rising codes.
    Subsets {
        /// The codes that take branch 0.
        left: &'a [f64],
        /// The codes that take branch 1.
        right: &'a [f64],
        /// The branch for any other value.
        unseen: usize,
    },
}

/// A test on one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split<'a> {
    /// The column that is read.
    pub column: usize,
    /// Picks the branch for a value that is present.
    pub test: Test<'a>,
    /// The branch for a missing value.
    pub missing: usize,
}

impl Split<'_> {
    /// The number of branches; at least 2.
    #[inline]
    pub fn branches(&self) -> usize {
        match self.test {
            Test::Threshold(_) | Test::Present | Test::Subsets { .. } => 2,
            Test::Intervals(intervals) => intervals.len(),
            Test::Categories(codes) => codes.len(),
        }
    }

    /// The branch that `value` takes, or `None` if the row stops here and gets this node's own prediction.
    #[inline(always)]
    pub fn branch(&self, value: f64) -> Option<usize> {
        if value.is_nan() {
            return Some(self.missing);
        }
        match self.test {
            Test::Threshold(threshold) => Some(usize::from(value > threshold)),
            Test::Present => Some(0),
            Test::Intervals(intervals) => {
                let index = intervals.partition_point(|&[_, upper]| upper < value);
                intervals.get(index).is_some_and(|&[lower, _]| lower < value).then_some(index)
            }
            Test::Categories(codes) => position(codes, value),
            Test::Subsets { left, right, unseen } => {
                let others = if unseen == 0 { right } else { left };
                Some(unseen ^ usize::from(position(others, value).is_some()))
            }
        }
    }
}

#[inline]
fn position(codes: &[f64], value: f64) -> Option<usize> {
    let index = codes.partition_point(|&code| code < value);
    (codes.get(index) == Some(&value)).then_some(index)
}
