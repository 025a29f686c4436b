//! One column as numbers, read where it lies and in its own type.

/// A missing value is NaN.
pub(crate) trait Numbers: Send + Sync {
    fn get(&self, row: usize) -> f64;

    /// Writes the rows from `first` on.
    fn read(&self, first: usize, out: &mut [f64]) {
        (first..).zip(out).for_each(|(row, out)| *out = self.get(row));
    }

    /// Whether the caller holds it in single precision.
    fn is_single(&self) -> bool {
        false
    }
}
