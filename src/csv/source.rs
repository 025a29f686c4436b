//! Bytes in any encoding, served as chunks of UTF-8 that end where a record ends.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding};
use memchr::{memchr, memchr_iter, memrchr};

use super::marks::Marks;
use crate::error::ensure;
use crate::memory::TryVec;
use crate::{Error, Result};

/// A chunk and its values fit a core's cache.
pub(super) const BLOCK: usize = 128 << 10;
/// The encoding detector is slow, so it sees the first block that is not ASCII and this many bytes more.
const DETECTED_BYTES: usize = BLOCK;

pub(super) trait Input: Read + Seek + Send {}
impl<T: Read + Seek + Send> Input for T {}

/// Whole records, in which every line ends with `\n`.
#[derive(Default)]
pub(super) struct Chunk {
    pub text: Vec<u8>,
    pub first_line: usize,
}

/// A file that can be read more than once, and is never held whole.
pub(super) struct Source<'a> {
    input: &'a mut dyn Input,
    path: &'a Path,
    /// Unless given, it is unknown for as long as the text is ASCII.
    encoding: Option<&'static Encoding>,
    pub bytes: usize,
}

impl<'a> Source<'a> {
    pub fn open(input: &'a mut dyn Input, path: &'a Path, label: Option<&str>) -> Result<Self> {
        let encoding = label.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::Parameter(format!("unknown encoding {label:?}")))
        });
        let bytes = input.seek(SeekFrom::End(0)).map_err(io_error(path))?.try_into().unwrap_or(usize::MAX);
        Ok(Self { input, path, encoding: encoding.transpose()?, bytes })
    }

    /// Starts from the top of the file.
    pub fn chunks(&mut self, delimiter: u8) -> Result<Chunks<'_, 'a>> {
        self.input.rewind().map_err(io_error(self.path))?;
        // This decoder lets a byte-order mark overrule the encoding.
        let decoder = self.encoding.map(Encoding::new_decoder);
        let (block, rest, marks) = Default::default();
        Ok(Chunks { source: self, decoder, delimiter, block, rest, marks, line: 1, ended: false })
    }

    /// Appends up to `wanted` bytes, and returns whether the file ended.
    fn read(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        bytes.try_reserve(wanted + 1)?;
        let read = self.input.take(wanted as u64).read_to_end(bytes).map_err(io_error(self.path))?;
        Ok(read < wanted)
    }
}

pub(super) fn io_error(path: &Path) -> impl Fn(io::Error) -> Error {
    |source| match source.kind() {
        io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Io { path: path.into(), source },
    }
}

/// One pass over a [`Source`].
pub(super) struct Chunks<'s, 'a> {
    source: &'s mut Source<'a>,
    decoder: Option<Decoder>,
    delimiter: u8,
    block: Vec<u8>,
    marks: Vec<u64>,
    /// Decoded text that is not yet served, and the line on which it starts.
    rest: Vec<u8>,
    line: usize,
    ended: bool,
}

impl Chunks<'_, '_> {
    /// Refills `chunk`, which is left empty at the end of the file.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let text = &mut chunk.text;
        text.clear();
        text.try_extend(self.rest.drain(..))?;
        let end = loop {
            // Doubling keeps the search linear in the length of a record.
            let wanted = 2 * text.len();
            while !self.ended && text.len() <= wanted {
                self.decode_block(text)?;
            }
            end_lines_with_feeds(text);
            let end = self.end_of_records(text)?;
            if end > 0 || self.ended {
                break end;
            }
        };
        self.rest.try_extend(text.drain(end..))?;
        chunk.first_line = self.line;
        self.line += count(b'\n', text);
        Ok(())
    }

    fn decode_block(&mut self, text: &mut Vec<u8>) -> Result<()> {
        let (block, start) = (&mut self.block, text.len());
        block.clear();
        let decoder = match &mut self.decoder {
            Some(decoder) => {
                self.ended = self.source.read(block, BLOCK)?;
                decoder
            }
            None => {
                self.ended = self.source.read(text, BLOCK)?;
                if text[start..].is_ascii() {
                    return Ok(());
                }
                block.try_extend(text.drain(start..))?;
                self.ended = self.source.read(block, DETECTED_BYTES)?;
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(block, self.ended);
                let encoding = self.source.encoding.insert(detector.guess(None, Utf8Detection::Allow));
                self.decoder.insert(encoding.new_decoder())
            }
        };
        let room = decoder.max_utf8_buffer_length_without_replacement(block.len());
        text.try_resize(start + room.ok_or(Error::OutOfMemory)?, 0)?;
        let (result, _, written) =
            decoder.decode_to_utf8_without_replacement(block, &mut text[start..], self.ended);
        text.truncate(start + written);
        ensure!(
            result == DecoderResult::InputEmpty,
            Csv,
            "line {}: the text is not valid {}; set the encoding, or save the file as UTF-8",
            self.line + count(b'\n', text),
            decoder.encoding().name()
        );
        Ok(())
    }

    /// Where the last whole record ends. A faulty quote is reported once the records before it are served.
    ///
    /// An opening quote that follows padding is moved ahead of it, where the record parser looks for it.
    fn end_of_records(&mut self, text: &mut [u8]) -> Result<usize> {
        if memchr(b'"', text).is_none() {
            return Ok(if self.ended { text.len() } else { memrchr(b'\n', text).map_or(0, |at| at + 1) });
        }
        let (delimiter, mut marks) = (self.delimiter, Marks::new(text, b'"', &mut self.marks)?);
        let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != delimiter;
        let is_edge = |byte: &u8| matches!(byte, b'\n' | b'\r') || *byte == delimiter;
        let mut end = 0;
        let (mut opened, mut spans_lines) = (None, false);
        let unclosed = loop {
            let Some(at) = marks.next() else {
                break opened.filter(|_| self.ended);
            };
            let next = at + 1;
            match (text[at], opened) {
                (b'\n', None) => end = next,
                (b'\n', Some(_)) => spans_lines = true,
                (_, None) => {
                    let start = at - text[..at].iter().rev().take_while(is_padding).count();
                    if text[..start].last().is_none_or(is_edge) {
                        text.swap(start, at);
                        (opened, spans_lines) = (Some(start), false);
                    }
                }
                _ if text.get(next) == Some(&b'"') => _ = marks.next(),
                // This quote opens another cell, and taking it to close this one would swallow rows.
                _ if spans_lines && !text[next..].iter().find(|b| !is_padding(b)).is_none_or(is_edge) => {
                    break opened;
                }
                _ => opened = None,
            }
        };
        match unclosed {
            Some(at) if end == 0 => Err(Error::Csv(format!(
                "line {}: a quote is opened and not closed",
                self.line + count(b'\n', &text[..at])
            ))),
            None if self.ended => Ok(text.len()),
            _ => Ok(end),
        }
    }
}

/// Turns each lone `\r` into `\n`. The last byte waits, since a `\n` may follow it.
fn end_lines_with_feeds(text: &mut [u8]) {
    let mut next = 0;
    while let Some(found) = memchr(b'\r', &text[next..]) {
        next += found + 1;
        if text.get(next).is_some_and(|&byte| byte != b'\n') {
            text[next - 1] = b'\n';
        }
    }
}

fn count(byte: u8, text: &[u8]) -> usize {
    memchr_iter(byte, text).count()
}
