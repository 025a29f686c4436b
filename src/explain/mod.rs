//! Why a tree answers as it does, and how well: explanations, rules, SHAP values and scores.

mod explainer;
mod explanations;
mod quadrature;
mod rules;
mod scores;
mod shap;

pub use explainer::Explainer;
pub use rules::Rule;
pub use scores::ConfusionMatrix;
