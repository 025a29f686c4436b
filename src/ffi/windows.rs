//! What C programs on Windows mean by a path and by `errno`.

use std::ffi::{OsString, c_int};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::memory;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn MultiByteToWideChar(
        page: u32,
        flags: u32,
        text: *const u8,
        len: c_int,
        out: *mut u16,
        room: c_int,
    ) -> c_int;
}

/// A path is UTF-8, or else in the system's code page, as `argv` and MSVC's literals are. Some text is valid in both,
/// such as GBK's 目录; then the reading that leads further into the file system wins, and UTF-8 wins a tie.
pub(super) fn path(bytes: &[u8]) -> Result<PathBuf> {
    let utf8 = str::from_utf8(bytes).ok().map(PathBuf::from);
    let absent_parts = |path: &PathBuf| path.ancestors().take_while(|part| !part.exists()).count();
    let path = match (utf8, from_code_page(bytes)?) {
        (Some(utf8), Some(local)) if utf8 != local && absent_parts(&local) < absent_parts(&utf8) => {
            Some(local)
        }
        (utf8, local) => utf8.or(local),
    };
    path.ok_or_else(|| Error::Parameter("path is neither UTF-8 nor text in the system's code page".into()))
}

fn from_code_page(bytes: &[u8]) -> Result<Option<PathBuf>> {
    const CP_ACP: u32 = 0;
    const MB_ERR_INVALID_CHARS: u32 = 8;
    let Ok(len) = c_int::try_from(bytes.len()) else { return Ok(None) };
    let mut wide = memory::filled(bytes.len(), 0)?;
    // SAFETY: both arrays have `len` items.
    let written = unsafe {
        MultiByteToWideChar(CP_ACP, MB_ERR_INVALID_CHARS, bytes.as_ptr(), len, wide.as_mut_ptr(), len)
    };
    Ok((written > 0).then(|| OsString::from_wide(&wide[..written as usize]).into()))
}

/// The system's own numbers are not those of `errno.h`.
pub(super) fn errno(error: &io::Error) -> Option<c_int> {
    error.raw_os_error().map(|_| match error.kind() {
        ErrorKind::NotFound => libc::ENOENT,
        ErrorKind::PermissionDenied => libc::EACCES,
        ErrorKind::AlreadyExists => libc::EEXIST,
        ErrorKind::NotADirectory => libc::ENOTDIR,
        ErrorKind::IsADirectory => libc::EISDIR,
        ErrorKind::InvalidFilename | ErrorKind::InvalidInput => libc::EINVAL,
        ErrorKind::ReadOnlyFilesystem => libc::EROFS,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => libc::ENOSPC,
        ErrorKind::BrokenPipe => libc::EPIPE,
        ErrorKind::OutOfMemory => libc::ENOMEM,
        _ => libc::EIO,
    })
}
