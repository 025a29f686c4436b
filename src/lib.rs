//! Exact, repeatable decision trees: ID3, C4.5, CART and regression, on numeric and categorical columns.
//!
//! ```
//! use cdtree::{Dataset, Params};
//! use ndarray::array;
//!
//! let x = array![[1.0, 7.0], [2.0, 9.0], [3.0, 8.0], [4.0, 6.0]];
//! let model = cdtree::fit(&Dataset::classification(&x, &[0, 0, 1, 1]), &Params::default())?;
//! assert_eq!(model.predict_labels(&array![[1.5, 0.0], [3.5, 0.0]])?, [0, 1]);
//! # Ok::<(), cdtree::Error>(())
//! ```

pub mod csv;
mod data;
mod discretise;
mod draft;
mod error;
mod exact;
mod explain;
mod export;
#[doc(hidden)]
pub mod ffi;
mod grow;
mod instructions;
mod kernels;
pub mod limits;
mod loss;
mod memory;
mod model;
mod named;
mod predict;
mod prune;
mod random;
mod recipe;
mod route;
mod settings;
mod split;
mod table;
mod train;
mod tree;
mod tune;
mod workers;

pub use data::*;
pub use error::{Error, Result};
pub use explain::*;
pub use export::*;
pub use fearless_simd::Level as InstructionSet;
pub use loss::Criterion;
pub use model::{Model, Observed, Tuning};
pub use ndarray;
pub use predict::Predictor;
pub use prune::cost_complexity::CostComplexityPath;
pub use settings::*;
pub use train::{Trainer, fit};
pub use tree::{ClassTotal, OutputSummary, Split, Summary, Test, Tree};
pub use workers::Progress;
