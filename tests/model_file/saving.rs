//! What a save does to the file system.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use cdtree::{Error, Model};

use crate::blueprint::every_test;

#[test]
fn a_save_keeps_permissions_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let [path, plain] = ["tree", "plain"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    every_test(true).model().save(&path).unwrap();
    assert_eq!(mode(&path), mode(&plain));
    fs::set_permissions(&path, Permissions::from_mode(0o662)).unwrap();
    every_test(false).model().save(&path).unwrap();
    assert_eq!(mode(&path), 0o662);
    assert!(!Model::load(&path).unwrap().is_classifier());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_save_follows_links_even_to_a_file_that_does_not_exist_yet() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("store")).unwrap();
    symlink("store/next", at("link")).unwrap();
    symlink("tree", at("store/next")).unwrap();
    for model in [every_test(true).model(), every_test(false).model()] {
        model.save(at("link")).unwrap();
        assert!(at("link").is_symlink() && at("store/next").is_symlink());
        assert_eq!(Model::load(at("store/tree")).unwrap(), model);
    }
}

#[test]
fn saves_that_race_leave_one_whole_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let models = [every_test(true).model(), every_test(false).model()];
    std::thread::scope(|scope| {
        for model in &models {
            scope.spawn(|| {
                for _ in 0..20 {
                    model.save(&file).unwrap();
                    assert!(models.contains(&Model::load(&file).unwrap()));
                }
            });
        }
    });
}

#[test]
fn a_path_that_cannot_hold_a_file_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    symlink("loop", at("loop")).unwrap();
    for bad in [at("loop"), at("absent/tree"), at("absent/"), at("a\0b"), at("."), "".into()] {
        let result = every_test(true).model().save(&bad);
        assert!(matches!(&result, Err(Error::Io { path, .. }) if *path == bad), "{bad:?}: {result:?}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let model = every_test(true).model();
    std::thread::scope(|scope| {
        scope.spawn(|| model.save(&pipe).unwrap());
        assert_eq!(Model::load(&pipe).unwrap(), model);
    });
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
}

/// Runs again in a child process whose files cannot pass one block, so a write fails partway as on a full disk.
#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    if let Some(path) = std::env::var_os("CDTREE_FULL_DISK") {
        let mut plan = every_test(true);
        plan.schema.target = "long".repeat(10_000);
        return println!("{}", plan.model().save(path).unwrap_err());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree");
    let old = every_test(false).model();
    old.save(&path).unwrap();
    let child = Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" --nocapture a_full_disk"])
        .arg(std::env::current_exe().unwrap())
        .env("CDTREE_FULL_DISK", &path)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("tree: File too large"), "{child:?}");
    assert_eq!(Model::load(&path).unwrap(), old);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    use super::*;

    const ACCESS: &str = "system.posix_acl_access";

    /// `user::rw-, user:1234:rw-, group::---, mask::rw-, other::---`, as the kernel takes it.
    fn acl() -> Vec<u8> {
        let entries: [(u16, u16, u32); 5] = [(1, 6, !0), (2, 6, 1234), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
        let entry = |(tag, rights, id): (u16, u16, u32)| {
            [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
        };
        2u32.to_le_bytes().into_iter().chain(entries.into_iter().flat_map(entry)).collect()
    }

    fn assert_replaced_with_the_same_access(path: &Path) {
        let access = || (fs::metadata(path).unwrap().mode(), xattr::get(path, ACCESS).unwrap());
        let (before, inode) = (access(), fs::metadata(path).unwrap().ino());
        let model = every_test(true).model();
        model.save(path).unwrap();
        assert_eq!((access(), Model::load(path).unwrap()), (before, model));
        assert_ne!(fs::metadata(path).unwrap().ino(), inode, "it was not replaced at once");
    }

    #[test]
    fn a_save_keeps_the_access_control_list() {
        let file = tempfile::NamedTempFile::new().unwrap();
        xattr::set(&file, ACCESS, &acl()).unwrap();
        assert_replaced_with_the_same_access(file.path());
    }

    #[test]
    fn an_old_file_does_not_gain_its_folders_default_list() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tree");
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o660)).unwrap();
        xattr::set(&folder, "system.posix_acl_default", &acl()).unwrap();
        assert_replaced_with_the_same_access(&path);
    }

    #[test]
    fn a_save_to_a_descriptor_reaches_whoever_holds_it() {
        let model = every_test(true).model();
        for (is_deleted, old_len) in [(true, 0), (true, 100), (false, 0), (false, 100_000)] {
            for route in ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd", "link"] {
                let folder = tempfile::tempdir().unwrap();
                let at = |name| folder.path().join(name);
                fs::write(at("tree"), vec![1; old_len]).unwrap();
                let mut held = fs::File::open(at("tree")).unwrap();
                symlink(format!("/dev/fd/{}", held.as_raw_fd()), at("link")).unwrap();
                if is_deleted {
                    fs::remove_file(at("tree")).unwrap();
                }
                let path =
                    if route == "link" { at("link") } else { format!("{route}/{}", held.as_raw_fd()).into() };
                model.save(path).unwrap();
                let mut bytes = Vec::new();
                held.read_to_end(&mut bytes).unwrap();
                assert!(bytes == model.to_bytes().unwrap(), "{route}");
                assert_eq!(fs::read_dir(&folder).unwrap().count(), 2 - usize::from(is_deleted));
            }
        }
    }
}
