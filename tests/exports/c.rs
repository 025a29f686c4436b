//! The C export, compiled and run.

use std::fs;
use std::process::Command;

use cdtree::{ExportFormat, ExportOptions, Model};

use crate::blueprint::{Ask, Blueprint, column};
use crate::{samples, trained};

/// Builds one program that reads each model's rows in turn and writes the answers, all as raw doubles.
pub fn assert_agreement(models: &[Model], optimisation: &str) {
    const ROWS: usize = 3000;
    let (mut source, mut calls) = (String::new(), String::new());
    let (mut input, mut expected) = (Vec::<f64>::new(), Vec::new());
    for (index, model) in models.iter().enumerate() {
        let name = format!("tree_{index}");
        let options = ExportOptions { function_name: Some(&name), ..ExportOptions::default() };
        source += &model.export_with(ExportFormat::C, &options).unwrap();
        let columns = model.schema().columns.len();
        calls += &format!(
            "for (int row = 0; row < {ROWS}; row++) {{
                double x[{columns}];
                if (fread(x, sizeof x, 1, stdin) != 1) return 1;
                double y = {name}(x);
                fwrite(&y, sizeof y, 1, stdout);
            }}\n"
        );
        for row in samples::probes(model, ROWS) {
            expected.push((index, model.node_prediction(model.apply_row(&row).unwrap()), row.clone()));
            input.extend(row);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::write(at("trees.c"), format!("{source}#include <stdio.h>\nint main(void) {{\n{calls}}}\n")).unwrap();
    fs::write(at("rows"), bytemuck::cast_slice(&input)).unwrap();
    let flags = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wmissing-prototypes -Werror trees.c -o trees";
    let compiler = Command::new("cc").args(flags.split(' ')).arg(optimisation).current_dir(&folder).output();
    let compiler = compiler.expect("this test needs a C compiler");
    assert!(compiler.status.success(), "{}", String::from_utf8_lossy(&compiler.stderr));
    let output =
        Command::new(at("trees")).stdin(fs::File::open(at("rows")).unwrap()).output().unwrap().stdout;
    assert_eq!(output.len(), 8 * expected.len());
    for (answer, (index, expected, row)) in output.as_chunks().0.iter().zip(expected) {
        assert_eq!(f64::from_ne_bytes(*answer).to_bits(), expected.to_bits(), "tree {index}, row {row:?}");
    }
}

#[test]
fn the_function_agrees_with_predict() {
    assert_agreement(&samples::models(), "-O2");
}

#[test]
fn very_deep_and_very_wide_trees_compile() {
    let mut wide = Blueprint::new(vec![column("a", &["p"]), column("b", &["q"])], &[]);
    wide.split(0, 0, Ask::Subsets((0..2000).collect(), (2000..4000).collect(), 0), 1);
    wide.split(1, 1, Ask::Categories((0..2000).collect()), 7);
    assert_agreement(&[trained::very_deep(), wide.filled(|leaf| vec![leaf as f64]).model()], "-O0");
}

#[test]
fn awkward_names_stay_in_their_comments() {
    let model = samples::awkward_names();
    let source = model.export(ExportFormat::C).unwrap();
    assert!(
        [samples::PIPE, "*/", "纹理", r"two\nlines"].iter().all(|name| source.contains(name)),
        "{source}"
    );
    assert_agreement(&[model], "-O0");
}
