//! Bytes in any encoding, served as chunks of UTF-8 that end where a record ends.

use std::io::{self, Read, Seek};
use std::mem;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding};
use memchr::{memchr, memchr_iter, memchr2, memrchr};

use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// A chunk and its values fit a core's cache.
pub(super) const BLOCK: usize = 128 << 10;
/// The encoding detector is slow, so it sees this many blocks, from the first that is not ASCII.
const DETECTED_BLOCKS: usize = 4;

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
    encoding: &'static Encoding,
    block: Vec<u8>,
    pub bytes: usize,
    /// Exact enough to size the table by.
    pub lines: usize,
}

impl<'a> Source<'a> {
    pub fn open(input: &'a mut dyn Input, path: &'a Path, label: Option<&str>) -> Result<Self> {
        let block = memory::with_capacity(BLOCK)?;
        let mut source = Self { input, path, encoding: encoding_rs::UTF_8, block, bytes: 0, lines: 0 };
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let (mut detected, mut feeds, mut returns) = (0, 0, 0);
        loop {
            let last = source.read_block()?;
            let block = &source.block;
            if (detected > 0 || !block.is_ascii()) && detected < DETECTED_BLOCKS {
                detector.feed(block, last);
                detected += 1;
            }
            source.bytes = source.bytes.saturating_add(block.len());
            feeds += count(b'\n', block);
            returns += count(b'\r', block);
            if last {
                break;
            }
        }
        source.lines = feeds.max(returns) + 1;
        source.encoding = match label {
            None => detector.guess(None, Utf8Detection::Allow),
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::Parameter(format!("unknown encoding {label:?}")))?,
        };
        Ok(source)
    }

    /// Starts from the top of the file.
    pub fn chunks(&mut self, delimiter: u8) -> Result<Chunks<'_, 'a>> {
        self.input.rewind().map_err(io_error(self.path))?;
        // This decoder lets a byte-order mark overrule the encoding.
        let decoder = self.encoding.new_decoder();
        Ok(Chunks { source: self, decoder, delimiter, rest: Vec::new(), line: 1, ended: false })
    }

    /// Returns whether the block is the last.
    fn read_block(&mut self) -> Result<bool> {
        self.block.resize(BLOCK, 0);
        let mut len = 0;
        while len < BLOCK {
            match self.input.read(&mut self.block[len..]) {
                Ok(0) => break,
                Ok(read) => len += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(io_error(self.path)(error)),
            }
        }
        self.block.truncate(len);
        Ok(len < BLOCK)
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
    decoder: Decoder,
    delimiter: u8,
    /// Decoded text that is not yet served, and the line on which it starts.
    rest: Vec<u8>,
    line: usize,
    ended: bool,
}

impl Chunks<'_, '_> {
    /// Refills `chunk`, which is left empty at the end of the file.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let text = &mut chunk.text;
        mem::swap(text, &mut self.rest);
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
        self.rest.clear();
        self.rest.try_extend(text.drain(end..))?;
        chunk.first_line = self.line;
        self.line += count(b'\n', text);
        Ok(())
    }

    fn decode_block(&mut self, text: &mut Vec<u8>) -> Result<()> {
        self.ended = self.source.read_block()?;
        let (block, start) = (&self.source.block, text.len());
        let room = self.decoder.max_utf8_buffer_length_without_replacement(block.len());
        text.try_resize(start + room.ok_or(Error::OutOfMemory)?, 0)?;
        let (result, _, written) =
            self.decoder.decode_to_utf8_without_replacement(block, &mut text[start..], self.ended);
        text.truncate(start + written);
        ensure!(
            result == DecoderResult::InputEmpty,
            Csv,
            "line {}: the text is not valid {}; set the encoding, or save the file as UTF-8",
            self.line + count(b'\n', text),
            self.decoder.encoding().name()
        );
        Ok(())
    }

    /// Where the last whole record ends. A faulty quote is reported once the records before it are served.
    ///
    /// An opening quote that follows padding is moved ahead of it, where the record parser looks for it.
    fn end_of_records(&self, text: &mut [u8]) -> Result<usize> {
        if memchr(b'"', text).is_none() {
            return Ok(if self.ended { text.len() } else { memrchr(b'\n', text).map_or(0, |at| at + 1) });
        }
        let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != self.delimiter;
        let is_edge = |byte: &u8| matches!(byte, b'\n' | b'\r') || *byte == self.delimiter;
        let (mut end, mut next) = (0, 0);
        let (mut opened, mut spans_lines) = (None, false);
        let unclosed = loop {
            let Some(found) = memchr2(b'"', b'\n', &text[next..]) else {
                break opened.filter(|_| self.ended);
            };
            let at = next + found;
            next = at + 1;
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
                _ if text.get(next) == Some(&b'"') => next += 1,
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
