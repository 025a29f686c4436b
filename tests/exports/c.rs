//! The C export, compiled and run.

use std::fs;
use std::process::Command;

use cdtree::{ExportFormat, ExportOptions, Model};

use crate::blueprint::{Ask, Blueprint, column};
use crate::{samples, trained};

pub fn assert_agreement(models: &[Model], optimisation: &str) {
    assert_agreement_with(models, optimisation, &ExportOptions::default());
}

/// Builds one program that reads each model's rows in turn and writes the answers, all as raw doubles.
fn assert_agreement_with(models: &[Model], optimisation: &str, options: &ExportOptions) {
    const ROWS: usize = 3000;
    let real = if options.single_precision { "float" } else { "double" };
    let narrowed = |value: f64| if options.single_precision { f64::from(value as f32) } else { value };
    let (mut source, mut calls) = (String::new(), String::new());
    let (mut input, mut expected) = (Vec::<f64>::new(), Vec::new());
    for (index, model) in models.iter().enumerate() {
        let (name, probabilities) = (format!("tree_{index}"), options.probabilities && model.is_classifier());
        let options = ExportOptions { function_name: Some(&name), probabilities, ..*options };
        source += &model.export_with(ExportFormat::C, &options).unwrap();
        let columns = model.schema().columns.len();
        let (classes, array) = if probabilities { (model.classes().len(), ", shares") } else { (0, "") };
        calls += &format!(
            "for (int row = 0; row < {ROWS}; row++) {{
                double given[{columns}], y;
                {real} x[{columns}], shares[{classes} + 1] = {{0}};
                if (fread(given, sizeof given, 1, stdin) != 1) return 1;
                for (int i = 0; i < {columns}; i++) x[i] = ({real})given[i];
                y = (double){name}(x{array});
                for (int i = 0; i <= {classes}; y = (double)shares[i++]) fwrite(&y, sizeof y, 1, stdout);
            }}\n"
        );
        for (at, mut row) in samples::probes(model, ROWS).into_iter().enumerate() {
            if options.single_precision {
                let beside = [f32::next_down, f32::next_up, |x| x, |x| x][at % 4];
                row.iter_mut().for_each(|x| *x = beside(*x as f32).clamp(f32::MIN, f32::MAX).into());
            }
            let (node, mut shares) = (model.apply_row(&row).unwrap(), vec![0.0; classes]);
            if probabilities {
                model.node_probabilities(node, &mut shares);
            }
            let prediction = model.node_prediction(node);
            let prediction = if model.is_classifier() { prediction } else { narrowed(prediction) };
            let answers = [prediction].into_iter().chain(shares.into_iter().map(narrowed));
            expected.extend(answers.map(|answer| (index, answer, row.clone())));
            input.extend(row);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::write(at("trees.c"), format!("{source}#include <stdio.h>\nint main(void) {{\n{calls}}}\n")).unwrap();
    fs::write(at("rows"), bytemuck::cast_slice(&input)).unwrap();
    let flags = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion \
        -Wmissing-prototypes -Werror trees.c -o trees";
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
fn floats_and_probabilities_agree_with_predict() {
    for (single_precision, probabilities) in [(true, true), (false, true)] {
        let options = ExportOptions { single_precision, probabilities, ..ExportOptions::default() };
        assert_agreement_with(&samples::models(), "-O0", &options);
    }
}

#[test]
fn what_a_float_cannot_hold_is_refused() {
    let options = ExportOptions { single_precision: true, ..ExportOptions::default() };
    for (code, value, expected) in [((1 << 24) + 1, 1.0, "column a has the code 16777217"), (1, 1e50, "1e50")]
    {
        let mut plan = Blueprint::new(vec![column("a", &["p"])], &[]);
        plan.split(0, 0, Ask::Categories(vec![0, code]), 0);
        let error = plan.filled(|_| vec![value]).model().export_with(ExportFormat::C, &options).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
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
