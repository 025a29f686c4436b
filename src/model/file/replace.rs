//! Replacing a file so that a crash or a full disk leaves the old one whole.

use std::fs::{self, File};
use std::io::{ErrorKind, Result, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(unix)]
use super::access;

/// Elsewhere a new file takes its folder's rights.
#[cfg(not(unix))]
mod access {
    pub(super) fn create_private(path: &super::Path) -> super::Result<super::File> {
        super::File::create_new(path)
    }

    pub(super) fn copy(_old: &super::File, _new: &super::File) -> bool {
        true
    }
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A rename alone would ignore a file's write protection.
    let old = match File::options().write(true).open(path) {
        // A pipe or a device is written to, never replaced.
        Ok(mut file) if !file.metadata()?.is_file() => return file.write_all(bytes),
        Ok(file) => Some(file),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let Some(target) = link_target(path)? else {
        return overwrite(old.ok_or(ErrorKind::NotFound)?, bytes);
    };
    let folder = target.parent().unwrap_or(&target);
    let (temporary, mut new) = create_temporary(folder, old.is_some())?;
    if let Some(old) = old.filter(|old| !access::copy(old, &new)) {
        fs::remove_file(&temporary)?;
        return overwrite(old, bytes);
    }
    new.write_all(bytes)
        .and_then(|()| new.sync_all())
        .and_then(|()| fs::rename(&temporary, &target))
        .inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // Makes the rename durable where a folder can be synced. The file is whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// For a file that no new one can stand in for. It grows first, so that a full disk stops it before any old byte goes.
fn overwrite(mut file: File, bytes: &[u8]) -> Result<()> {
    let old_len = file.seek(SeekFrom::End(0))?;
    let (head, tail) = bytes.split_at(old_len.min(bytes.len() as u64) as usize);
    file.write_all(tail).inspect_err(|_| _ = file.set_len(old_len))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// The tempfile crate would leave a destructor on the caller's thread, which crashes it after `dlclose`.
fn create_temporary(folder: &Path, is_private: bool) -> Result<(PathBuf, File)> {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    loop {
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let path = folder.join(format!(".cdtree-{}-{serial}", std::process::id()));
        match if is_private { access::create_private(&path) } else { File::create_new(&path) } {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            other => return Ok((path, other?)),
        }
    }
}

/// Unlike `canonicalize`, also follows a link to a file that does not exist yet. `None` if the path leads through a
/// descriptor, as `/dev/fd/3` and `/dev/stdout` do: whoever holds that would never see a new file.
fn link_target(path: &Path) -> Result<Option<PathBuf>> {
    const MAX_LINKS: usize = 40;
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = target.parent().and_then(|folder| folder.canonicalize().ok());
        if folder.is_some_and(|folder| folder.starts_with("/proc") || folder.starts_with("/dev/fd")) {
            return Ok(None);
        }
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target.push(next);
    }
    Ok(Some(target))
}
