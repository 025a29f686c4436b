//! The settings that are a choice among a few things.

use serde::{Deserialize, Serialize};

use super::value::{Field, Types, Value};
use crate::error::Result;
use crate::loss::Criterion;
use crate::memory;
use crate::named::named_enum;

named_enum!(
    /// The kind of tree. Regression takes `Cart` or `Auto`.
    Algorithm, "algorithm", {
        /// Information gain, numeric columns cut into intervals first, a branch for each value.
        Id3 = "ID3",
        /// Gain ratio, a branch for each category, pessimistic pruning.
        C45 = "C4.5",
        /// Two-way splits throughout.
        Cart = "CART",
        /// Settings chosen by cross-validation.
        Auto = "auto",
    }
);

named_enum!(
    /// How ID3 cuts a numeric column into intervals.
    Discretiser, "discretiser", {
        /// Repeated bisection up to `max_bin` intervals, or to the MDL stop when `max_bin` is 0.
        Bisection = "bisection",
        /// The `max_bin` intervals of least total entropy.
        Optimal = "optimal",
        /// Bisection with no limit, then the cuts merged into `max_bin - 1` by exact k-means.
        KMeans = "kmeans",
    }
);

named_enum!(
    /// Which split each column offers.
    SplitChoice, "splitter", {
        /// Its best.
        Best = "best",
        /// One that is drawn at random.
        Random = "random",
    }
);

/// How many columns each node draws to choose its split from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaxFeatures {
    /// Every column.
    All,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share, in (0, 1], rounded down.
    Fraction(f64),
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
}

impl MaxFeatures {
    /// The number drawn from `columns` columns; at least 1.
    pub fn of(self, columns: usize) -> usize {
        let count = match self {
            Self::All => columns,
            Self::Count(count) => count,
            Self::Fraction(share) => (share * columns as f64) as usize,
            Self::Sqrt => columns.isqrt(),
            Self::Log2 => columns.max(1).ilog2() as usize,
        };
        count.min(columns).max(1)
    }
}

/// A factor on each row's weight that depends on its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeight {
    /// 1 for every class.
    Uniform,
    /// Whatever gives all classes the same total weight.
    Balanced,
    /// Pairs of label and factor; labels that are not listed get 1.
    ByLabel(Vec<(i32, f64)>),
}

/// Lets enums from `named_enum!` be settings.
macro_rules! set_by_name {
    ($($kind:ty),+) => {$(
        impl Field for $kind {
            const TYPES: Types = Types { word: true, ..Types::NONE };

            fn words() -> Vec<&'static str> {
                Self::ALL.iter().map(|value| value.name()).collect()
            }

            fn to_value(&self) -> Value<'_> {
                Value::Word(self.name())
            }

            fn from_value(value: Value, name: &str) -> Result<Self> {
                value.word(name)?.parse()
            }
        }
    )+};
}
set_by_name!(Algorithm, Criterion, Discretiser, SplitChoice);

impl Field for Option<Criterion> {
    const TYPES: Types = Criterion::TYPES;

    fn words() -> Vec<&'static str> {
        [vec!["default"], Criterion::words()].concat()
    }

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Word("default"), Field::to_value)
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        if value.is("default") { Ok(None) } else { Criterion::from_value(value, name).map(Some) }
    }
}

impl Field for MaxFeatures {
    const TYPES: Types = Types { integer: true, real: true, word: true, ..Types::NONE };

    fn words() -> Vec<&'static str> {
        vec!["all", "sqrt", "log2"]
    }

    fn to_value(&self) -> Value<'_> {
        match self {
            Self::Count(count) => count.to_value(),
            Self::Fraction(share) => share.to_value(),
            Self::All => Value::Word("all"),
            Self::Sqrt => Value::Word("sqrt"),
            Self::Log2 => Value::Word("log2"),
        }
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        match value {
            Value::Integer(_) => value.count(name).map(Self::Count),
            Value::Real(share) => Ok(Self::Fraction(share)),
            _ => value
                .one_of([Self::All, Self::Sqrt, Self::Log2])
                .ok_or_else(|| value.mismatch(name, "a count, a fraction, all, sqrt or log2")),
        }
    }
}

impl Field for ClassWeight {
    const TYPES: Types = Types { word: true, ..Types::NONE };

    fn words() -> Vec<&'static str> {
        vec!["uniform", "balanced"]
    }

    fn to_value(&self) -> Value<'_> {
        match self {
            Self::Uniform => Value::Word("uniform"),
            Self::Balanced => Value::Word("balanced"),
            Self::ByLabel(factors) => Value::ByLabel(factors),
        }
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        match value {
            Value::ByLabel(factors) => memory::copied(factors).map(Self::ByLabel),
            _ => value
                .one_of([Self::Uniform, Self::Balanced])
                .ok_or_else(|| value.mismatch(name, "uniform or balanced")),
        }
    }
}
