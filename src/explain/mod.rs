//! Why a tree answers as it does, and how well.
//!
//! An [`Explainer`] reads a fitted tree: explanations, rules, SHAP values and scores. The calls that grow trees to find
//! their answer belong to the [`Trainer`](crate::Trainer): cross-validation, the pruning table and split candidates.

mod cross_validation;
mod explainer;
mod explanations;
mod pruning_table;
mod quadrature;
mod rules;
mod scores;
mod shap;
mod split_candidates;

pub use explainer::Explainer;
pub use pruning_table::PruningStep;
pub use rules::Rule;
pub use scores::ConfusionMatrix;
pub use split_candidates::SplitCandidate;
