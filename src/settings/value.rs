//! A setting's value as C and the model file see it, to and from the type of its field.

use std::fmt;

use crate::error::{Error, Result};
use crate::memory;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    /// Wide enough for any count, and for any integer from C.
    Integer(i128),
    Real(f64),
    Word(&'a str),
    ByLabel(&'a [(i32, f64)]),
    List(&'a [f64]),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(out),
            Self::Real(value) => value.fmt(out),
            Self::Word(word) => word.fmt(out),
            Self::ByLabel(_) => BY_LABEL.fmt(out),
            Self::List(list) => write!(out, "{list:?}"),
        }
    }
}

const BY_LABEL: &str = "by_label";

impl<'a> Value<'a> {
    pub fn mismatch(self, name: &str, expected: &str) -> Error {
        let value = match self {
            Self::Integer(value) => format!("the integer {value}"),
            Self::Real(value) => format!("the double {value}"),
            Self::Word(value) => format!("the string {value:?}"),
            Self::ByLabel(_) => "a list by label".into(),
            Self::List(_) => "a list".into(),
        };
        Error::Parameter(format!("{name} is {value}; expected {expected}"))
    }

    pub fn integer(self, name: &str) -> Result<i128> {
        if let Self::Integer(value) = self { Ok(value) } else { Err(self.mismatch(name, "an integer")) }
    }

    pub fn count(self, name: &str) -> Result<usize> {
        self.integer(name)?.try_into().map_err(|_| self.mismatch(name, "an integer that is not negative"))
    }

    pub fn real(self, name: &str) -> Result<f64> {
        if let Self::Real(value) = self { Ok(value) } else { Err(self.mismatch(name, "a double")) }
    }

    pub fn list(self, name: &str) -> Result<&'a [f64]> {
        if let Self::List(list) = self { Ok(list) } else { Err(self.mismatch(name, "a list")) }
    }

    pub fn word(self, name: &str) -> Result<&'a str> {
        match self {
            Self::Word(word) => Ok(word),
            Self::ByLabel(_) => Ok(BY_LABEL),
            _ => Err(self.mismatch(name, "a string")),
        }
    }

    pub(super) fn is(self, word: &str) -> bool {
        matches!(self, Self::Word(own) if own.eq_ignore_ascii_case(word))
    }

    /// The choice whose word this is.
    pub(super) fn one_of<T: Field>(self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        choices.into_iter().find(|choice| matches!(choice.to_value(), Value::Word(word) if self.is(word)))
    }
}

/// The values that a setting takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Types {
    pub integer: bool,
    pub real: bool,
    pub word: bool,
    pub list: bool,
    /// Its integer is 0 or 1.
    pub flag: bool,
    /// A negative integer, or a real 0, turns it off.
    pub optional: bool,
}

impl Types {
    pub const NONE: Self =
        Self { integer: false, real: false, word: false, list: false, flag: false, optional: false };
}

/// The type of a field of `Params`.
pub(super) trait Field: Sized {
    const TYPES: Types;

    fn words() -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether its value only stands for `None`, and so has no range to keep to.
    fn is_off(&self) -> bool {
        false
    }

    fn to_value(&self) -> Value<'_>;

    fn from_value(value: Value, name: &str) -> Result<Self>;
}

impl Field for usize {
    const TYPES: Types = Types { integer: true, ..Types::NONE };

    fn to_value(&self) -> Value<'_> {
        Value::Integer(*self as i128)
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.count(name)
    }
}

/// C passes the same 64 bits as a signed integer.
impl Field for u64 {
    const TYPES: Types = usize::TYPES;

    fn to_value(&self) -> Value<'_> {
        Value::Integer(self.cast_signed().into())
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        Ok(value.integer(name)? as u64)
    }
}

impl Field for bool {
    const TYPES: Types = Types { flag: true, ..usize::TYPES };

    fn to_value(&self) -> Value<'_> {
        Value::Integer((*self).into())
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        if let Value::Integer(bit @ (0 | 1)) = value {
            Ok(bit == 1)
        } else {
            Err(value.mismatch(name, "0 or 1"))
        }
    }
}

impl Field for f64 {
    const TYPES: Types = Types { real: true, ..Types::NONE };

    fn to_value(&self) -> Value<'_> {
        Value::Real(*self)
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.real(name)
    }
}

impl Field for Option<usize> {
    const TYPES: Types = Types { optional: true, ..usize::TYPES };

    fn is_off(&self) -> bool {
        self.is_none()
    }

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Integer(-1), Field::to_value)
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        Ok(value.integer(name)?.try_into().ok())
    }
}

impl Field for Option<f64> {
    const TYPES: Types = Types { optional: true, ..f64::TYPES };

    fn is_off(&self) -> bool {
        self.is_none()
    }

    fn to_value(&self) -> Value<'_> {
        Value::Real(self.unwrap_or(0.0))
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        Ok(Some(value.real(name)?).filter(|&real| real != 0.0))
    }
}

impl Field for Vec<f64> {
    const TYPES: Types = Types { list: true, ..Types::NONE };

    fn to_value(&self) -> Value<'_> {
        Value::List(self)
    }

    fn from_value(value: Value, name: &str) -> Result<Self> {
        memory::copied(value.list(name)?)
    }
}
