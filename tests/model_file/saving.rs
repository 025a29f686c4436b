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
