//! Generates the C header into `OUT_DIR`. `make header` copies it to `include`.

use std::env;
use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cbindgen.toml");
    println!("cargo::rerun-if-changed=src/ffi");

    // Tests that read outside data are ignored without it. Watching a path that is absent would rerun every build.
    println!("cargo::rustc-check-cfg=cfg(has_shared)");
    if Path::new("../shared/data").exists() {
        println!("cargo::rustc-cfg=has_shared");
        println!("cargo::rerun-if-changed=../shared/data");
    }

    // The standard library leaves destructors on the host's threads, which would crash once `dlclose` had unmapped
    // their code.
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }

    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    config.header = Some(fs::read_to_string("src/ffi/preamble.h")?);
    config.include_guard = Some("CDTREE_H".into());
    config.sys_includes = vec!["stddef.h".into(), "stdint.h".into()];
    config.after_includes = Some(format!("\n#define CDTREE_VERSION \"{}\"", env!("CARGO_PKG_VERSION")));
    config.cpp_compat = true;
    let header = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?;
    let mut text = Vec::new();
    header.write(&mut text);
    // `make settings` writes this list from the table of settings.
    let settings = fs::read_to_string("src/ffi/settings.txt")?.trim_end().replace('\n', "\n * ");
    let text = String::from_utf8(text)?.replace("@SETTINGS@", &settings);
    fs::write(Path::new(&env::var("OUT_DIR")?).join("cdtree.h"), text)?;
    Ok(())
}
