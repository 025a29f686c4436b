//! Allocation that reports failure in place of aborting the host. Whatever grows with the input comes from here.

use std::sync::OnceLock;

use crate::error::{Error, Result};

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    prefer_huge_pages(&items);
    Ok(items)
}

pub(crate) fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut items = with_capacity(len)?;
    items.resize(len, value);
    Ok(items)
}

/// Unlike [`filled`], leaves fresh pages untouched, so the threads that use them share the cost.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let items = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory)?;
    prefer_huge_pages(&items);
    Ok(items)
}

pub(crate) fn copied<T: Copy>(source: &[T]) -> Result<Vec<T>> {
    let mut items = with_capacity(source.len())?;
    items.extend_from_slice(source);
    Ok(items)
}

pub(crate) fn collect<T>(source: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_extend(source)?;
    Ok(items)
}

pub(crate) fn string(text: &str) -> Result<String> {
    joined(&[text])
}

pub(crate) fn strings(texts: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut copies = with_capacity(texts.len())?;
    for text in texts {
        copies.push(string(text.as_ref())?);
    }
    Ok(copies)
}

pub(crate) fn joined(texts: &[&str]) -> Result<String> {
    let mut whole = String::new();
    whole.try_reserve_exact(texts.iter().map(|text| text.len()).sum())?;
    whole.extend(texts.iter().copied());
    Ok(whole)
}

/// A value that is worked out from its owner on first use, and so counts for nothing when owners are compared.
#[derive(Debug)]
pub(crate) struct Cached<T>(OnceLock<T>);

impl<T> Cached<T> {
    pub fn get_or(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.0.get_or_init(|| value)),
        }
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Fails unless `bytes` more could be allocated now. It goes before small allocations that cannot report failure.
pub(crate) fn require_room(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes)?;
    // The compiler may otherwise take an unused allocation to have succeeded.
    std::hint::black_box(&probe);
    Ok(())
}

/// Whether the process has a limit on its memory, as from `ulimit -v` or `ulimit -d`.
#[allow(unsafe_code)]
pub(crate) fn is_capped() -> bool {
    #[cfg(target_os = "linux")]
    return [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is a valid place for the answer.
        unsafe { libc::getrlimit(resource, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
    });
    #[cfg(not(target_os = "linux"))]
    false
}

/// The growing methods of `Vec`, made fallible.
pub(crate) trait TryVec<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
    fn try_extend(&mut self, source: impl IntoIterator<Item = T>) -> Result<()>;
    fn try_resize(&mut self, len: usize, value: T) -> Result<()>
    where
        T: Clone;
    /// The first `len` items as scratch space, holding whatever they held before.
    fn scratch(&mut self, len: usize) -> Result<&mut [T]>
    where
        T: Clone + Default;
}

impl<T> TryVec<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        if self.len() == self.capacity() {
            self.try_reserve(1)?;
        }
        self.push(item);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, source: impl IntoIterator<Item = T>) -> Result<()> {
        let mut source = source.into_iter();
        let (least, most) = source.size_hint();
        self.try_reserve(least)?;
        if most == Some(least) {
            self.extend(source);
            return Ok(());
        }
        source.try_for_each(|item| self.try_push(item))
    }

    #[inline]
    fn try_resize(&mut self, len: usize, value: T) -> Result<()>
    where
        T: Clone,
    {
        self.try_reserve(len.saturating_sub(self.len()))?;
        self.resize(len, value);
        Ok(())
    }

    #[inline(always)]
    fn scratch(&mut self, len: usize) -> Result<&mut [T]>
    where
        T: Clone + Default,
    {
        if self.len() < len {
            self.try_resize(len, T::default())?;
        }
        Ok(&mut self[..len])
    }
}

/// Faulting a large buffer in by 4 KiB pages can cost more than the work done in it.
#[allow(unsafe_code, clippy::ptr_arg)]
fn prefer_huge_pages<T>(items: &Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = items.as_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    let len = (items.capacity() * size_of::<T>()).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside the vector's allocation, and the advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start.add(skip).cast_mut().cast(), len, libc::MADV_HUGEPAGE)
        };
    }
}
