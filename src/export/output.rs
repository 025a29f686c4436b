//! Text that reports a failed allocation, and pieces of text that need no allocation.

use std::fmt::{self, Display, Formatter};
use std::io;

use serde::Serialize;

use crate::{Error, Result};

/// The target of `write!`, which then returns this crate's `Result`.
#[derive(Default)]
pub(super) struct Output {
    pub text: String,
}

impl Output {
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) -> Result<()> {
        fmt::write(self, arguments).map_err(|_| Error::OutOfMemory)
    }

    pub fn json(&mut self, value: impl Serialize) -> Result<()> {
        serde_json::to_writer(JsonSink(self), &value).map_err(|_| Error::OutOfMemory)
    }
}

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.try_reserve(text.len()).map_err(|_| fmt::Error)?;
        self.text.push_str(text);
        Ok(())
    }
}

/// serde_json writes whole characters only.
struct JsonSink<'a>(&'a mut Output);

impl io::Write for JsonSink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = str::from_utf8(bytes).map_err(|_| io::ErrorKind::InvalidData)?;
        fmt::Write::write_str(self.0, text).map_err(|_| io::ErrorKind::OutOfMemory)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn to_string(piece: impl Display) -> Result<String> {
    let mut out = Output::default();
    write!(out, "{piece}")?;
    Ok(out.text)
}

/// Text that `write` produces each time it is displayed.
pub(crate) fn piece(write: impl Fn(&mut Formatter) -> fmt::Result) -> impl Display {
    struct Piece<F>(F);

    impl<F: Fn(&mut Formatter) -> fmt::Result> Display for Piece<F> {
        fn fmt(&self, f: &mut Formatter) -> fmt::Result {
            self.0(f)
        }
    }
    Piece(write)
}

pub(crate) fn joined(items: impl Iterator<Item: Display> + Clone, separator: &str) -> impl Display {
    piece(move |f| {
        let mut items = items.clone().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { separator }))
    })
}

/// Whether a character would break a line, or change how the text around it is shown.
pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` as typed, but for the characters that `needs_escape`, which take a backslash form.
pub(super) fn escaped(text: &str, needs_escape: fn(char) -> bool) -> impl Display {
    piece(move |f| {
        if !text.contains(needs_escape) {
            return f.write_str(text);
        }
        text.chars().try_for_each(|c| if needs_escape(c) { c.escape_default().fmt(f) } else { c.fmt(f) })
    })
}
