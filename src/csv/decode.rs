//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8};

use super::record::line_at;
use crate::error::ensure;
use crate::{Error, Result, memory};

/// The detector is slow, so it sees this many bytes, from the first that is not ASCII.
const DETECTED_BYTES: usize = 256 << 10;

/// The file as valid UTF-8, and the name of its encoding, which is empty for ASCII. `first` is that name for the
/// first file.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
    first: &str,
) -> Result<(Cow<'a, [u8]>, &'static str)> {
    let given = label.map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::Parameter(format!("unknown encoding {label:?}")))
    });
    let ascii = Encoding::ascii_valid_up_to(bytes);
    let (encoding, mark) = match (Encoding::for_bom(bytes), given.transpose()?) {
        (Some(marked), _) => marked,
        (None, given) => (given.unwrap_or_else(|| guess(bytes, ascii, first)), 0),
    };
    if encoding.is_ascii_compatible() && ascii == bytes.len() {
        return Ok((bytes.into(), ""));
    }
    let bytes = &bytes[mark..];
    if encoding == UTF_8 && Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return Ok((bytes.into(), encoding.name()));
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = memory::zeroed(room.ok_or(Error::OutOfMemory)?)?;
    let (result, _, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut text, true);
    text.truncate(written);
    ensure!(
        result == DecoderResult::InputEmpty,
        Csv,
        "line {}: the text is not valid {}; set the encoding, or save the file as UTF-8",
        line_at(&text, written),
        encoding.name()
    );
    Ok((text.into(), encoding.name()))
}

/// A legacy encoding of the first file holds for a later one, unless that is plainly UTF-8.
fn guess(bytes: &[u8], ascii: usize, first: &str) -> &'static Encoding {
    let end = bytes.len().min(ascii + DETECTED_BYTES);
    // The letters before the first accent are evidence too.
    let sample = &bytes[ascii.saturating_sub(2)..end];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, end == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Allow);
    // Some two-byte characters, such as GBK's 女, are also two-byte UTF-8, but East Asian UTF-8 takes three bytes.
    let is_plainly_utf8 = |first: &'static Encoding| {
        guess == UTF_8 && (first.is_single_byte() || sample.iter().any(|&byte| byte >= 0xe0))
    };
    Encoding::for_label(first.as_bytes())
        .filter(|&first| first.output_encoding() != UTF_8 && !is_plainly_utf8(first))
        .unwrap_or(guess)
}
