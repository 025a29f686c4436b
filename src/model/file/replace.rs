//! Replacing a file so that a crash or a full disk leaves the old one whole.

use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Result, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A rename alone would ignore a file's write protection.
    let old = match File::options().write(true).open(path) {
        Ok(mut file) => {
            let old = file.metadata()?;
            if !old.is_file() {
                // A pipe or a device is written to, never replaced.
                return file.write_all(bytes);
            }
            Some(old)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = link_target(path)?;
    let folder = target.parent().unwrap_or(&target);
    let (temporary, mut new) = create_temporary(folder, old.as_ref())?;
    new.write_all(bytes)
        .and_then(|()| new.sync_all())
        .and_then(|()| fs::rename(&temporary, &target))
        .inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // Makes the rename durable where a folder can be synced. The file is whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The tempfile crate would leave a destructor on the caller's thread, which crashes it after `dlclose`.
fn create_temporary(folder: &Path, old: Option<&Metadata>) -> Result<(PathBuf, File)> {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    loop {
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let path = folder.join(format!(".cdtree-{}-{serial}", std::process::id()));
        match create(&path, old) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            other => return Ok((path, other?)),
        }
    }
}

/// Unlike `canonicalize`, also follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target.push(next);
    }
    Ok(target)
}

/// A new file with the permissions of `old`, and its owner and group as far as this process may give them.
#[cfg(unix)]
fn create(path: &Path, old: Option<&Metadata>) -> Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};

    let Some(old) = old else { return File::create_new(path) };
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    let _ = fchown(&file, None, Some(old.gid()));
    // File systems with no permissions, such as FAT, refuse this.
    let _ = file.set_permissions(old.permissions());
    let _ = fchown(&file, Some(old.uid()), None);
    Ok(file)
}

#[cfg(not(unix))]
fn create(path: &Path, _old: Option<&Metadata>) -> Result<File> {
    File::create_new(path)
}
