//! Who may use a file: its owner, group, permissions, access control list and security label.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Result;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

/// A new file that only its owner can open.
pub(super) fn create_private(path: &Path) -> Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Gives `new` the access rights and the extended attributes of `old`. Returns whether the rights are now the same.
/// Any step may be refused, by the file system or for want of privilege, so only the outcome is checked.
pub(super) fn copy(old: &File, new: &File) -> bool {
    let Ok(metadata) = old.metadata() else { return false };
    // Rights that were meant for one group must not be given to another, even for a moment.
    let _ = fchown(new, Some(metadata.uid()), Some(metadata.gid()));
    if !new.metadata().is_ok_and(|own| (own.uid(), own.gid()) == (metadata.uid(), metadata.gid())) {
        return false;
    }
    let wanted = attributes(old);
    // Such as a list that the folder handed down.
    for name in attributes(new).keys().filter(|&name| !wanted.contains_key(name)) {
        let _ = new.remove_xattr(name);
    }
    for (name, value) in &wanted {
        let _ = value.as_ref().map(|value| new.set_xattr(name, value));
    }
    attributes(new) == wanted && {
        let _ = new.set_permissions(metadata.permissions());
        new.metadata().is_ok_and(|own| own.mode() == metadata.mode())
    }
}

/// Access control lists and security labels are among these. A value that cannot be read is `None`.
fn attributes(file: &File) -> BTreeMap<OsString, Option<Vec<u8>>> {
    let describes_contents = |name: &OsStr| name == "security.ima" || name == "security.evm";
    let names = file.list_xattr().into_iter().flatten().filter(|name| !describes_contents(name));
    names.map(|name| (name.clone(), file.get_xattr(name).ok().flatten())).collect()
}
