//! The settings of a fit. `table.rs` declares each once; the model file, the C API and the docs all read that.

mod choices;
mod rules;
mod setting;
mod table;
mod value;

pub use choices::{Algorithm, ClassWeight, Discretiser, MaxFeatures, SplitChoice};
pub use setting::Setting;
pub use table::Params;
pub(crate) use value::Value as SettingValue;
