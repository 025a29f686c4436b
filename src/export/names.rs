//! Users' names for columns, categories and classes, shown so that they stay text.

use std::fmt::{self, Display, Formatter};

use super::output::{escaped, is_unprintable, piece};

/// What a column, an output, a category or a class is called. It displays on one line.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Given(&'a str),
    Column(usize),
    Output(usize),
    Code(i32),
}

impl<'a> Name<'a> {
    pub fn of_code(names: &'a [String], code: i32) -> Self {
        let name = usize::try_from(code).ok().and_then(|index| names.get(index));
        name.map_or(Self::Code(code), |name| Self::Given(name))
    }

    /// In quotes if it could be misread in a list.
    pub fn listed(self) -> impl Display {
        self.quoted_for(&[',', '{', '}'])
    }

    /// In quotes if it could be misread in a list of counts or of outputs.
    pub fn counted(self) -> impl Display {
        self.quoted_for(&[',', ':', '[', ']'])
    }

    fn quoted_for(self, marks: &'static [char]) -> impl Display {
        piece(move |f| match self {
            Self::Given(text) if text.contains(marks) => quote(text, f),
            _ => self.fmt(f),
        })
    }

    /// As typed, for a format that does its own quoting.
    pub fn plain(self) -> impl Display {
        piece(move |f| match self {
            Self::Given(text) => f.write_str(text),
            _ => self.fmt(f),
        })
    }

    /// With its line breaks and no quotes, for a picture.
    pub fn drawn(self) -> impl Display {
        piece(move |f| match self {
            Self::Given(text) if !text.is_empty() => escaped(text, |c| c != '\n' && is_unprintable(c)).fmt(f),
            _ => self.fmt(f),
        })
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_unclear = |text: &str| {
            text.is_empty() || text.trim() != text || text.starts_with('"') || text.contains(is_unprintable)
        };
        match *self {
            Self::Given(text) if is_unclear(text) => quote(text, f),
            Self::Given(text) => f.write_str(text),
            Self::Column(index) => write!(f, "x[{index}]"),
            Self::Output(index) => write!(f, "y[{index}]"),
            Self::Code(code) => write!(f, "{code}"),
        }
    }
}

fn quote(text: &str, f: &mut Formatter) -> fmt::Result {
    write!(f, "\"{}\"", escaped(text, |c| matches!(c, '"' | '\\') || is_unprintable(c)))
}
