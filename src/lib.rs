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

mod data;
mod discretise;
mod error;
mod export;
#[doc(hidden)]
pub mod ffi;
mod grow;
mod guide;
mod learner;
pub mod limits;
mod memory;
mod model;
mod params;
mod prune;
mod train;
mod tune;
mod workers;

pub use data::{Column, ColumnKind, Dataset, Matrix, Schema, Target, Value, csv};
pub use error::{Error, Result};
pub use export::{ExportFormat, ExportOptions, NodeDrawing};
pub use fearless_simd::Level as InstructionSet;
pub use model::{ClassTotal, Model, Predictor, Split, Summary, Test, Tree, Tuning};
pub use ndarray;
pub use params::{Algorithm, ClassWeight, Criterion, Discretiser, MaxFeatures, Params};
pub use prune::CostComplexityPath;
pub use train::{Trainer, fit};
pub use workers::Progress;
