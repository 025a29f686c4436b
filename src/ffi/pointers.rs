//! Turns callers' pointers into references, and results into memory that callers own.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::path::Path;
use std::{ptr, slice};

use super::status::{Fault, Outcome};
use crate::{Error, memory};

#[inline]
pub(super) fn required<T>(pointer: Option<T>, name: &'static str) -> Outcome<T> {
    pointer.ok_or(Fault::Null(name))
}

/// Stores a result where the caller asked for it.
#[inline]
pub(super) fn put<T>(out: Option<&mut MaybeUninit<T>>, name: &'static str, value: T) -> Outcome {
    required(out, name)?.write(value);
    Ok(())
}

/// Fails unless there is memory for a call's fixed-size allocations, which cannot report failure themselves.
pub(super) fn require_bookkeeping_room() -> Outcome {
    Ok(memory::require_room(32 << 10)?)
}

/// Stores a new handle, or NULL on failure, so that the caller may free it either way.
pub(super) fn put_new<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome {
    let out = cleared(out, "out")?;
    require_bookkeeping_room()?;
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

/// Fails unless `len` items from `start` on could be an array.
#[inline]
pub(super) fn check_array<T>(start: *const T, len: usize, name: &'static str) -> Outcome {
    if start.is_null() {
        Err(Fault::Null(name))
    } else if !start.is_aligned() {
        Err(Fault::Misaligned(name))
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(Error::Limit(format!("{name} is larger than the address space")).into())
    } else {
        Ok(())
    }
}

/// `start` must be NULL or point to `len` items that nothing changes during `'a`.
#[inline]
pub(super) unsafe fn input<'a, T>(start: *const T, len: usize, name: &'static str) -> Outcome<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(start, len, name)?;
    // SAFETY: checked above, or promised by the caller.
    Ok(unsafe { slice::from_raw_parts(start, len) })
}

/// `start` must be NULL or point to `len` items that nothing else uses during `'a`. They may only be written.
#[inline]
pub(super) unsafe fn output<'a, T>(start: *mut T, len: usize, name: &'static str) -> Outcome<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(start, len, name)?;
    // SAFETY: checked above, or promised by the caller.
    Ok(unsafe { slice::from_raw_parts_mut(start, len) })
}

/// The `index`th of an array of structs that start with their own size, as the caller's header has it. Fields that
/// the caller lacks are zero, and fields that this release lacks must be.
///
/// `start` must be NULL or point to more than `index` such structs, and all-zero bytes must be a `T`.
pub(super) unsafe fn sized<T: Copy>(start: *const T, index: usize, name: &'static str) -> Outcome<T> {
    const LARGEST: usize = 4096;
    check_array(start, 1, name)?;
    // SAFETY: checked above, or promised by the caller.
    let size = unsafe { start.cast::<usize>().read() };
    if !(size_of::<usize>()..=LARGEST).contains(&size) {
        Err(Error::Parameter(format!("{name} has size {size}; set that field to the struct's sizeof")))?;
    }
    // SAFETY: the caller promises that each struct has `size` bytes.
    let bytes = unsafe { slice::from_raw_parts(start.cast::<MaybeUninit<u8>>().add(index * size), size) };
    let (known, newer) = bytes.split_at(size.min(size_of::<T>()));
    // SAFETY: the header asks callers to zero such a struct before they fill it in.
    if newer.iter().any(|byte| unsafe { byte.assume_init() } != 0) {
        Err(Error::Parameter(format!("{name} sets a field that is newer than this release of the library")))?;
    }
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: `known` fits a `T`, and the caller promises that its fields and zeros make one.
    unsafe {
        value.as_mut_ptr().cast::<MaybeUninit<u8>>().copy_from_nonoverlapping(known.as_ptr(), known.len());
        Ok(value.assume_init())
    }
}

/// Fails unless an output of `places` items is the size of the result.
pub(super) fn check_places(places: usize, needed: usize, name: &str) -> Outcome {
    if places == needed {
        return Ok(());
    }
    Err(Error::Shape(format!("{name} has {places} places, but the result needs {needed}")).into())
}

/// `start` must be NULL or point to a string that ends in NUL and lasts for `'a`.
unsafe fn c_string<'a>(start: *const c_char, name: &'static str) -> Outcome<&'a CStr> {
    check_array(start, 1, name)?;
    // SAFETY: not NULL, and the caller promises the rest.
    Ok(unsafe { CStr::from_ptr(start) })
}

/// Has the contract of [`c_string`].
pub(super) unsafe fn text<'a>(start: *const c_char, name: &'static str) -> Outcome<&'a str> {
    // SAFETY: the same contract.
    let text = unsafe { c_string(start, name) }?;
    Ok(text.to_str().map_err(|error| Error::Parameter(format!("{name} is not UTF-8: {error}")))?)
}

/// Like [`text`], but NULL is `None`.
pub(super) unsafe fn optional_text<'a>(start: *const c_char, name: &'static str) -> Outcome<Option<&'a str>> {
    // SAFETY: the same contract.
    (!start.is_null()).then(|| unsafe { text(start, name) }).transpose()
}

/// `start` must be NULL or point to `len` pointers, each with the contract of [`c_string`].
pub(super) unsafe fn texts<'a>(
    start: *const *const c_char,
    len: usize,
    name: &'static str,
) -> Outcome<Vec<&'a str>> {
    // SAFETY: the same contract.
    let starts = unsafe { input(start, len, name) }?;
    let mut texts = memory::with_capacity(len)?;
    for &start in starts {
        // SAFETY: the same contract.
        texts.push(unsafe { text(start, name) }?);
    }
    Ok(texts)
}

/// Has the contract of [`c_string`].
pub(super) unsafe fn file_path<'a>(start: *const c_char) -> Outcome<Cow<'a, Path>> {
    // SAFETY: the same contract.
    let bytes = unsafe { c_string(start, "path") }?.to_bytes();
    #[cfg(unix)]
    let path = Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
    #[cfg(windows)]
    let path = super::windows::path(bytes)?;
    // SAFETY: the same contract.
    #[cfg(not(any(unix, windows)))]
    let path = Path::new(unsafe { text(start, "path") }?);
    Ok(path.into())
}

/// Sets an output to NULL, so that the caller may free it even if the call fails.
pub(super) fn cleared<'a, T>(
    out: Option<&'a mut MaybeUninit<*mut T>>,
    name: &'static str,
) -> Outcome<&'a mut *mut T> {
    Ok(required(out, name)?.write(ptr::null_mut()))
}

/// An array for `cdtree_free_buffer`. It comes from the C allocator, so that freeing it needs no size.
pub(super) struct Buffer<T>(*mut T);

impl<T: Copy> Buffer<T> {
    /// The copy has one more item, which is zero, so that text ends in NUL.
    pub fn copy(items: &[T]) -> Outcome<Self> {
        // SAFETY: `calloc` takes any sizes, and aligns for any scalar.
        let copy = unsafe { libc::calloc(items.len() + 1, size_of::<T>()) }.cast::<T>();
        if copy.is_null() {
            return Err(Error::OutOfMemory.into());
        }
        // SAFETY: the allocation is fresh, and longer than `items`.
        unsafe { copy.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        Ok(Self(copy))
    }

    /// Hands the array to the caller.
    pub fn release(self) -> *mut T {
        ManuallyDrop::new(self).0
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: it came from `calloc`, and was not released.
        unsafe { libc::free(self.0.cast()) }
    }
}
