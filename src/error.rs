//! The one error type.

use std::collections::TryReserveError;
use std::path::PathBuf;

/// A `Result` whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One variant for each kind of fault. The message names the argument and the value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown, out of range, or does not apply to the job.
    #[error("{0}")]
    Parameter(String),
    /// An input is empty, or its size does not match another's.
    #[error("{0}")]
    Shape(String),
    /// A cell, a target or a weight has a value that cannot be used.
    #[error("{0}")]
    Data(String),
    /// An input is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    Limit(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        source: std::io::Error,
    },
    /// A CSV file is malformed or ambiguous.
    #[error("{0}")]
    Csv(String),
    /// A saved model is damaged, or comes from a newer release.
    #[error("{0}")]
    Model(String),
    /// An allocation failed.
    #[error("out of memory")]
    OutOfMemory,
    /// The progress callback asked to stop.
    #[error("cancelled by the progress callback")]
    Cancelled,
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// Returns the named kind of error, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
