//! The model file.

use std::path::Path;

use crate::{Model, Result};

impl Model {
    /// The model file, in memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        unimplemented!()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(_bytes: &[u8]) -> Result<Self> {
        unimplemented!()
    }

    /// Writes the model file. An old file at `path` is replaced at once or not at all.
    pub fn save(&self, _path: impl AsRef<Path>) -> Result<()> {
        unimplemented!()
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(_path: impl AsRef<Path>) -> Result<Self> {
        unimplemented!()
    }
}
