//! One row of the table of settings.

use std::fmt;

use super::choices::Algorithm;
use super::table::{Params, SETTINGS};
use super::value::{Types, Value};
use crate::error::{Error, Result, ensure};

/// Describes one field of [`Params`].
#[derive(Debug)]
pub struct Setting {
    pub(super) name: &'static str,
    pub(super) doc: &'static str,
    pub(crate) types: Types,
    pub(super) range: Range,
    pub(super) scope: Scope,
    pub(super) words: fn() -> Vec<&'static str>,
    pub(super) is_off: fn(&Params) -> bool,
    pub(crate) get: fn(&Params) -> Value,
    /// Checks the value's type, but not its range.
    pub(crate) set: fn(&mut Params, Value) -> Result<()>,
}

impl Setting {
    /// Every setting, in the order of the fields.
    pub const ALL: &[Self] = SETTINGS;

    /// The setting of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = Self::ALL.iter().find(|setting| setting.name == name);
        found.ok_or_else(|| Error::Parameter(format!("unknown setting {name:?}")))
    }

    /// The name of its field, which it has in C and in the model file too.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it means.
    pub fn doc(&self) -> &'static str {
        self.doc.trim_start()
    }

    /// Its default, as C gives it.
    pub fn default_text(&self) -> String {
        (self.get)(&Params::default()).to_string()
    }

    /// The values that it takes from C, in words.
    pub fn values_text(&self) -> String {
        let Types { integer, real, list, flag, optional, .. } = self.types;
        let mut parts: Vec<String> = (self.words)().into_iter().map(|word| format!("{word:?}")).collect();
        parts.extend(match (self.range, integer, real) {
            _ if flag => Some("int, 0 or 1".into()),
            (range, ..) if list => Some(format!("list of doubles, each {range}")),
            (_, false, false) => None,
            (Range::Any, true, _) => Some("int".into()),
            (Range::Any, false, _) => Some("double".into()),
            (range, true, true) => Some(format!("int, {}, or double, {range}", Range::AtLeast(1))),
            (range, true, false) => Some(format!("int, {range}")),
            (range, false, true) => Some(format!("double, {range}")),
        });
        parts.extend(optional.then(|| if integer { "or negative for none" } else { "or 0 for none" }.into()));
        parts.join(", ")
    }

    /// Where it applies, in words; empty if that is everywhere.
    pub fn scope_text(&self) -> String {
        match self.scope {
            Scope { classification: false, .. } => "regression".into(),
            Scope { algorithms: Algorithm::ALL, regression: true, .. } => String::new(),
            Scope { algorithms: Algorithm::ALL, .. } => "classification".into(),
            Scope { algorithms, .. } => {
                algorithms.iter().map(|algorithm| algorithm.name()).collect::<Vec<_>>().join(" or ")
            }
        }
    }

    /// Whether a fit reads it, under this algorithm and for classification or regression.
    pub fn applies(&self, algorithm: Algorithm, classify: bool) -> bool {
        (if classify { self.scope.classification } else { self.scope.regression })
            && self.scope.algorithms.contains(&algorithm)
    }

    pub(crate) fn applies_to_regression(&self) -> bool {
        self.scope.regression
    }
}

/// The numbers that a setting takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Range {
    Any,
    AtLeast(i128),
    NotNegative,
    ZeroTo(f64),
    AboveZeroTo(f64),
    BetweenZeroAndOne,
    Sign,
    CountOrFraction,
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => write!(out, "any number"),
            Self::AtLeast(least) => write!(out, "at least {least}"),
            Self::NotNegative => write!(out, "finite and not negative"),
            Self::ZeroTo(most) => write!(out, "in [0, {most}]"),
            Self::AboveZeroTo(most) => write!(out, "in (0, {most}]"),
            Self::BetweenZeroAndOne => write!(out, "in (0, 1)"),
            Self::Sign => write!(out, "-1, 0 or 1"),
            Self::CountOrFraction => Self::AboveZeroTo(1.0).fmt(out),
        }
    }
}

impl Range {
    pub fn check(self, name: &str, value: Value) -> Result<()> {
        let (range, number) = match (self, value) {
            (_, Value::Word(_)) => return Ok(()),
            (_, Value::ByLabel(factors)) => {
                let Some((label, factor)) = factors.iter().find(|pair| !self.holds(pair.1)) else {
                    return Ok(());
                };
                return self.check(&format!("{name} of label {label}"), Value::Real(*factor));
            }
            (_, Value::List(list)) => {
                let Some(index) = list.iter().position(|&number| !self.holds(number)) else { return Ok(()) };
                return self.check(&format!("{name}[{index}]"), Value::Real(list[index]));
            }
            (Self::CountOrFraction, Value::Integer(count)) => (Self::AtLeast(1), count as f64),
            (_, Value::Integer(count)) => (self, count as f64),
            (_, Value::Real(real)) => (self, real),
        };
        let subject = if matches!(range, Self::CountOrFraction) { "a fraction" } else { "it" };
        ensure!(range.holds(number), Parameter, "{name} is {value}; {subject} must be {range}");
        Ok(())
    }

    fn holds(self, number: f64) -> bool {
        match self {
            Self::Any => true,
            Self::AtLeast(least) => number >= least as f64,
            Self::NotNegative => number.is_finite() && number >= 0.0,
            Self::ZeroTo(most) => (0.0..=most).contains(&number),
            Self::AboveZeroTo(most) => number > 0.0 && number <= most,
            Self::BetweenZeroAndOne => number > 0.0 && number < 1.0,
            Self::Sign => [-1.0, 0.0, 1.0].contains(&number),
            Self::CountOrFraction => Self::AboveZeroTo(1.0).holds(number),
        }
    }
}

/// Where a setting applies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scope {
    algorithms: &'static [Algorithm],
    classification: bool,
    regression: bool,
    /// Whether changing it elsewhere is an error. Otherwise it is reported as unused.
    pub is_strict: bool,
    /// An optional setting without which this one does nothing.
    pub needs: Option<&'static str>,
}

impl Scope {
    pub const ALL: Self = Self {
        algorithms: Algorithm::ALL,
        classification: true,
        regression: true,
        is_strict: false,
        needs: None,
    };
    pub const CLASSIFIERS: Self = Self { regression: false, ..Self::ALL };
    pub const REGRESSION: Self = Self { classification: false, ..Self::ALL };

    pub const fn under(self, algorithms: &'static [Algorithm]) -> Self {
        Self { algorithms, ..self }
    }

    pub const fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    pub const fn needs(self, setting: &'static str) -> Self {
        Self { needs: Some(setting), ..self }
    }
}

/// Declares `Params`, its default, and a [`Setting`] for each field, from rows of `name: type = default, range, scope;`.
macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:ident: $kind:ty = $default:expr, $range:expr, $scope:expr;)+) => {
        /// The settings of a fit. The default is an unpruned CART tree with no limits.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Params {
            $($(#[doc = $doc])+ pub $name: $kind,)+
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        pub(super) const SETTINGS: &[Setting] = &[$(Setting {
            name: stringify!($name),
            doc: concat!($($doc),+),
            types: <$kind>::TYPES,
            range: $range,
            scope: $scope,
            words: <$kind>::words,
            is_off: |params| params.$name.is_off(),
            get: |params| params.$name.to_value(),
            set: |params, value| Field::from_value(value, stringify!($name)).map(|field| params.$name = field),
        },)+];
    };
}
pub(super) use settings;
