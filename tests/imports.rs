//! The shape of `src`: imports point one way between its folders, and vector code stays behind its doors.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each source file's path below `src`, and its code without comments or unit tests.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
            let lines: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path.strip_prefix(&root).unwrap().to_owned(), lines.join("\n")));
        }
    }
    files
}

/// The folder, or the file directly in `src`, that a path belongs to.
fn module(path: &Path) -> &str {
    path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that follows `prefix`, in braces or not.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.extend(words(rest).next());
        let mut depth = 0;
        for (place, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, ',') if !rest[place + 1..].trim_start().starts_with('}') => {
                    names.extend(words(&rest[place..]).next())
                }
                _ => {}
            }
        }
    }
    names
}

/// For each module, those that it imports from. A name that `lib.rs` exports counts for the module that has it.
fn imports(files: &[(PathBuf, String)]) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut homes: BTreeMap<&str, &str> =
        files.iter().map(|(path, _)| (module(path), module(path))).collect();
    let code_of = |path: &str| files.iter().find(|file| file.0 == Path::new(path)).map_or("", |file| &file.1);
    for export in code_of("lib.rs").split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        let home = words(export).next().unwrap();
        let list = if export.ends_with('*') { code_of(&format!("{home}/mod.rs")) } else { export };
        for name in words(list).filter(|word| word.starts_with(char::is_uppercase) || !export.ends_with('*'))
        {
            homes.entry(name).or_insert(home);
        }
    }
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, code) in files.iter().filter(|(path, _)| module(path) != "lib") {
        // Enough `super`s reach the crate's root too.
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let names = [names_after(code, "crate::"), names_after(code, &"super::".repeat(depth))].concat();
        let home =
            |name| *homes.get(name).unwrap_or_else(|| panic!("{path:?} imports {name}, which no module has"));
        all.entry(module(path))
            .or_default()
            .extend(names.into_iter().map(home).filter(|&to| to != module(path)));
    }
    all
}

/// What is left once modules that import nothing, or that nothing imports, are taken away again and again.
fn circles<'a>(mut imports: BTreeMap<&'a str, BTreeSet<&'a str>>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    loop {
        let before = imports.clone();
        imports.values_mut().for_each(|used| used.retain(|to| before.contains_key(to)));
        imports.retain(|from, used| !used.is_empty() && before.values().any(|used| used.contains(from)));
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_folder_is_in_an_import_circle() {
    let files = sources();
    let imports = imports(&files);
    assert!(imports["grow"].contains("split"));
    assert_eq!(circles(imports), BTreeMap::new());
}

#[test]
fn a_circle_through_an_exported_name_is_found() {
    let files = [
        ("lib.rs", "pub use a::*; pub use b::{Other, Second};"),
        ("a/mod.rs", "pub use first::First;"),
        ("a/first.rs", "use crate::{c::{d, e}, Second};"),
        ("b.rs", "fn make() -> crate::First {}"),
        ("c.rs", ""),
    ]
    .map(|(path, code)| (PathBuf::from(path), code.to_owned()));
    assert_eq!(circles(imports(&files)).into_keys().collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn growing_and_routing_keep_vector_code_and_unchecked_reads_in_their_kernels() {
    let learners =
        ["discretise", "draft", "grow", "loss", "prune", "route", "split", "table", "tree", "tune"];
    for (path, code) in sources().iter().filter(|(path, _)| learners.contains(&module(path))) {
        let has_kernel_code = words(code).any(|word| ["unsafe", "dispatch", "Simd"].contains(&word));
        assert!(!has_kernel_code || path.starts_with("route/kernels"), "{path:?}");
    }
}

#[test]
fn nothing_below_the_recipe_reads_a_setting() {
    let files = sources();
    let imports = imports(&files);
    for module in ["discretise", "draft", "grow", "kernels", "loss", "prune", "split", "table"] {
        assert!(!imports[module].contains("settings"), "{module}");
    }
}
