//! What a tree minimises.

use crate::named::named_enum;

named_enum!(
    /// The measure of impurity.
    Criterion, "criterion", {
        /// Gini impurity.
        Gini = "gini",
        /// Entropy in bits.
        Entropy = "entropy",
        /// Variance of the target.
        SquaredError = "squared_error",
    }
);
