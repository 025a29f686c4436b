//! Arrow's C stream interface as series, which read its buffers where they lie.

use std::ffi::c_void;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::types::*;
use arrow_array::{Array, ArrayReader, ArrayRef, new_empty_array};
use arrow_schema::{ArrowError, DataType, Field, TimeUnit as Unit};

use super::pointers::{check_array, require_bookkeeping_room};
use super::status::Outcome;
use crate::data::{ColumnKind, Frame, Number, Series, TimeUnit};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// The one column that `stream` holds.
///
/// `stream` must be NULL or valid, and what is added to `kept` must last for `'a`.
pub(super) unsafe fn column<'a>(stream: *mut c_void, kept: &mut Vec<ArrayRef>) -> Outcome<Series<'a>> {
    // SAFETY: the same contract.
    let (field, chunks) = unsafe { read(stream, kept) }?;
    Ok(joined(&field, chunks.into_iter())?)
}

/// The columns of the table that `stream` holds. It has the contract of [`column`].
pub(super) unsafe fn table<'a>(stream: *mut c_void, kept: &mut Vec<ArrayRef>) -> Outcome<Vec<Series<'a>>> {
    // SAFETY: the same contract.
    let (field, batches) = unsafe { read(stream, kept) }?;
    let DataType::Struct(fields) = field.data_type() else {
        return Err(Error::Shape(format!(
            "the Arrow stream holds one column of {}, not a table",
            field.data_type()
        ))
        .into());
    };
    let mut columns = Frame::room_for(fields.len())?;
    // pyarrow gives these names to the row labels of a pandas frame.
    for (index, field) in
        fields.iter().enumerate().filter(|(_, field)| !field.name().starts_with("__index_level_"))
    {
        columns.push(joined(field, batches.iter().map(|batch| &**batch.as_struct().column(index)))?);
    }
    Ok(columns)
}

/// The stream's type and its arrays, of which there is at least one. It has the contract of [`column`].
unsafe fn read<'a>(
    stream: *mut c_void,
    kept: &mut Vec<ArrayRef>,
) -> Outcome<(Arc<Field>, Vec<&'a dyn Array>)> {
    let stream = stream.cast::<FFI_ArrowArrayStream>();
    check_array(stream, 1, "stream")?;
    require_bookkeeping_room()?;
    let failed = |error: ArrowError| Error::Data(format!("the Arrow stream cannot be read: {error}"));
    // SAFETY: the same contract.
    let mut reader = unsafe { ArrayStreamReader::from_raw(stream) }.map_err(failed)?;
    let first = kept.len();
    reader.try_for_each(|array| kept.try_push(array.map_err(failed)?))?;
    if kept.len() == first {
        kept.try_push(new_empty_array(reader.field().data_type()))?;
    }
    // SAFETY: an array stays where it is when its `Arc` moves, and the caller keeps those for `'a`.
    let arrays = memory::collect(kept[first..].iter().map(|array| unsafe { &*Arc::as_ptr(array) }))?;
    Ok((Arc::clone(reader.field()), arrays))
}

fn joined<'a>(field: &Field, chunks: impl ExactSizeIterator<Item = &'a dyn Array>) -> Result<Series<'a>> {
    let mut parts = Frame::room_for(chunks.len())?;
    let mut levels: Option<&ArrayRef> = None;
    for chunk in chunks {
        if field.dict_is_ordered() == Some(true) {
            let own = chunk.as_any_dictionary().values();
            let (shorter, longer) =
                levels.map_or(
                    (own, own),
                    |other| if other.len() < own.len() { (other, own) } else { (own, other) },
                );
            let agree = *longer.slice(0, shorter.len()) == **shorter;
            ensure!(
                agree,
                Data,
                "the chunks of column {:?} list different levels; give them one dictionary",
                field.name()
            );
            levels = Some(longer);
        }
        parts.push(series(chunk, field.name())?);
    }
    let mut whole = Series::concatenate(parts)?.named(memory::string(field.name())?);
    if let Some(is_ordered) = field.dict_is_ordered() {
        whole.declare(if is_ordered { ColumnKind::Ordered } else { ColumnKind::Categorical });
    }
    Ok(whole)
}

fn series<'a>(array: &'a dyn Array, name: &str) -> Result<Series<'a>> {
    use ColumnKind::{DateTime, Duration, Instant, TimeOfDay};

    fn cells<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
        array.as_primitive::<T>().values()
    }
    fn numbers<T: ArrowPrimitiveType<Native: Number>>(array: &dyn Array) -> Series<'_> {
        Series::numbers(cells::<T>(array))
    }
    fn decimals<'a, T: DecimalType>(
        array: &'a dyn Array,
        scale: i8,
        whole: impl Fn(T::Native) -> f64 + Send + Sync + 'a,
    ) -> Series<'a> {
        // Powers of ten up to 1e22 are exact, so a short decimal gives the double that its text would.
        let (cells, power) = (cells::<T>(array), libm::exp10(scale.unsigned_abs().into()).round());
        Series::computed(cells.len(), move |row| {
            if scale < 0 { whole(cells[row]) * power } else { whole(cells[row]) / power }
        })
    }
    macro_rules! times {
        ($unit:expr, $kind:expr, $($name:ident: $cell:ty),+) => {
            match $unit {
                $(Unit::$name => Series::times(cells::<$cell>(array), TimeUnit::$name, $kind)?,)+
            }
        };
    }
    macro_rules! strings {
        ($strings:expr) => {{
            let strings = $strings;
            Series::utf8(array.len(), move |row| Some(strings.value(row).as_ref()))
        }};
    }
    let series = match array.data_type() {
        DataType::Null => return Ok(Series::computed(array.len(), |_| f64::NAN)),
        DataType::Boolean => {
            let bits = array.as_boolean().values();
            Series::booleans(bits.len(), |row| bits.value(row))
        }
        DataType::Int8 => numbers::<Int8Type>(array),
        DataType::Int16 => numbers::<Int16Type>(array),
        DataType::Int32 => numbers::<Int32Type>(array),
        DataType::Int64 => numbers::<Int64Type>(array),
        DataType::UInt8 => numbers::<UInt8Type>(array),
        DataType::UInt16 => numbers::<UInt16Type>(array),
        DataType::UInt32 => numbers::<UInt32Type>(array),
        DataType::UInt64 => numbers::<UInt64Type>(array),
        DataType::Float32 => numbers::<Float32Type>(array),
        DataType::Float64 => numbers::<Float64Type>(array),
        DataType::Float16 => {
            let cells = cells::<Float16Type>(array);
            Series::computed(cells.len(), |row| cells[row].into())
        }
        &DataType::Decimal32(_, scale) => decimals::<Decimal32Type>(array, scale, f64::from),
        &DataType::Decimal64(_, scale) => decimals::<Decimal64Type>(array, scale, |whole| whole as f64),
        &DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, scale, |whole| whole as f64),
        DataType::Date32 => Series::times(cells::<Date32Type>(array), TimeUnit::Day, DateTime)?,
        DataType::Date64 => Series::times(cells::<Date64Type>(array), TimeUnit::Millisecond, DateTime)?,
        DataType::Timestamp(unit, zone) => times!(
            unit, if zone.is_some() { Instant } else { DateTime },
            Second: TimestampSecondType, Millisecond: TimestampMillisecondType,
            Microsecond: TimestampMicrosecondType, Nanosecond: TimestampNanosecondType
        ),
        DataType::Time32(unit) | DataType::Time64(unit) => times!(
            unit, TimeOfDay,
            Second: Time32SecondType, Millisecond: Time32MillisecondType,
            Microsecond: Time64MicrosecondType, Nanosecond: Time64NanosecondType
        ),
        DataType::Duration(unit) => times!(
            unit, Duration,
            Second: DurationSecondType, Millisecond: DurationMillisecondType,
            Microsecond: DurationMicrosecondType, Nanosecond: DurationNanosecondType
        ),
        DataType::Utf8 => strings!(array.as_string::<i32>()),
        DataType::LargeUtf8 => strings!(array.as_string::<i64>()),
        DataType::Utf8View => strings!(array.as_string_view()),
        DataType::Binary => strings!(array.as_binary::<i32>()),
        DataType::LargeBinary => strings!(array.as_binary::<i64>()),
        DataType::BinaryView => strings!(array.as_binary_view()),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            return Series::dictionary(
                series(dictionary.keys(), name)?,
                series(&**dictionary.values(), name)?,
            );
        }
        other => {
            return Err(Error::Data(format!(
                "column {name:?} is of the Arrow type {other}, which a tree cannot split; convert it or leave it out"
            )));
        }
    };
    Ok(match array.nulls().filter(|nulls| nulls.null_count() > 0) {
        Some(nulls) => series.with_missing(|row| nulls.is_null(row)),
        None => series,
    })
}
