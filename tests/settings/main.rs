//! The table of settings, held against everything that repeats it.
#![allow(unsafe_code)]

mod c_api;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use cdtree::ndarray::Array2;
use cdtree::{Algorithm, Dataset, Model, Params, Setting};
use serde_json::{Value as Json, json};

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn assert_current(path: &str, text: &str) {
    if std::env::var_os("CDTREE_WRITE_SETTINGS").is_some() {
        fs::write(path, text).unwrap();
    }
    assert!(read(path) == text, "{path} is stale; run `make settings`");
}

fn indented(text: &str) -> String {
    let mut lines = vec![String::from("   ")];
    for word in text.split(' ') {
        if lines[lines.len() - 1].len() + word.len() > 104 {
            lines.push("   ".into());
        }
        *lines.last_mut().unwrap() += &format!(" {word}");
    }
    lines.join("\n")
}

#[test]
fn the_lists_in_the_header_and_the_docs_are_current() {
    let mut header = String::new();
    let mut table =
        String::from("| setting | default | values | applies to | meaning |\n|---|---|---|---|---|\n");
    for setting in Setting::ALL {
        let (name, doc, scope) = (setting.name(), setting.doc(), setting.scope_text());
        let (default, values) = (setting.default_text(), setting.values_text());
        let (only, scope) = if scope.is_empty() {
            (String::new(), "all".into())
        } else {
            (format!(" For {scope} only."), scope)
        };
        header += &format!("{name} = {default}: {values}\n{}\n", indented(&format!("{doc}{only}")));
        table += &format!("| `{name}` | {default} | {values} | {scope} | {doc} |\n");
    }
    assert_current("src/ffi/settings.txt", &header);
    let page = read("docs/settings.md");
    let (before, rest) = page.split_at(page.find("| setting | default |").unwrap());
    assert_current(
        "docs/settings.md",
        &format!("{before}{table}{}", &rest[rest.find("\n\n").unwrap() + 1..]),
    );
}

#[test]
fn cpp_has_a_setter_for_each_setting_and_type() {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/include/cdtree")).unwrap() {
        let source = fs::read_to_string(entry.unwrap().path()).unwrap();
        for member in source.split("Self &set_").skip(1) {
            let (name, body) = (member.split('(').next().unwrap(), member.split('}').next().unwrap());
            for kind in ["int", "double", "word", "list"] {
                if let Some((_, rest)) = body.split_once(&format!("set_{kind}(\"")) {
                    assert_eq!(rest.split('"').next(), Some(name));
                    found.insert((name.to_owned(), kind));
                }
            }
        }
    }
    let mut expected = BTreeSet::from([("threads".to_owned(), "int")]);
    for setting in c_api::listed() {
        let kinds = [
            ("int", setting.takes_int),
            ("double", setting.takes_double),
            ("word", setting.takes_string),
            ("list", setting.takes_list),
        ];
        expected.extend(
            kinds.into_iter().filter(|kind| kind.1 != 0).map(|kind| (c_api::text(setting.name), kind.0)),
        );
    }
    assert_eq!(found, expected);
}

/// Values other than the default that the setting takes. A new type of setting needs a value here.
fn other_values(setting: &Setting, base: &Params) -> Vec<Params> {
    let values = json!([
        true,
        false,
        3,
        40,
        0.01,
        0.3,
        5.5,
        "entropy",
        "squared_error",
        "sqrt",
        "kmeans",
        "balanced",
        "ID3",
        "random",
        [1, 0, 0, 0],
        [0, 1, 1, 1, 2, 0, 1, 1, 3, 1, 0, 1, 1, 1, 1, 0],
        [0, 1, 1, 2, 0, 1, 3, 1, 0]
    ]);
    let changed = |value: &Json| {
        let mut fields = json!(base);
        fields[setting.name()] = value.clone();
        serde_json::from_value(fields).ok().filter(|params: &Params| params != base && params.check().is_ok())
    };
    let others: Vec<_> = values.as_array().unwrap().iter().filter_map(changed).collect();
    assert!(!others.is_empty(), "no value suits {}", setting.name());
    others
}

fn fit(params: &Params, classify: bool) -> cdtree::Result<Model> {
    let mut rng = fastrand::Rng::with_seed(4);
    let x = Array2::from_shape_fn((120, 4), |_| f64::from(rng.u8(..30)));
    let values: Vec<f64> = x.rows().into_iter().map(|row| row[0] + row[1] + 20.0 * rng.f64()).collect();
    let labels: Vec<i32> = values.iter().map(|&value| value as i32 / 25).collect();
    cdtree::fit(
        &if classify { Dataset::classification(&x, &labels) } else { Dataset::regression(&x, &values) },
        params,
    )
}

#[test]
fn a_setting_that_does_not_apply_is_refused_or_reported_and_changes_nothing() {
    let tasks = Algorithm::ALL.iter().map(|&algorithm| (algorithm, true));
    let mut reported = 0;
    for (algorithm, classify) in tasks.chain([(Algorithm::Cart, false), (Algorithm::Auto, false)]) {
        let base = Params { algorithm, ..Params::default() };
        let plain = fit(&base, classify).unwrap();
        for setting in Setting::ALL.iter().filter(|setting| setting.name() != "algorithm") {
            let params = other_values(setting, &base).swap_remove(0);
            let unused: Vec<_> =
                params.unused(classify, false).iter().map(|(setting, _)| setting.name()).collect();
            // It applies to regression, but under one criterion alone.
            if setting.applies(algorithm, classify) && setting.name() != "quantile" {
                assert!(unused.is_empty(), "{unused:?}");
                continue;
            }
            match fit(&params, classify) {
                Ok(model) => {
                    assert!(unused == [setting.name()] && model.tree() == plain.tree(), "{params:?}");
                    reported += 1;
                }
                Err(error) => assert!(error.to_string().starts_with(setting.name()), "{error}"),
            }
        }
    }
    assert!(reported > 0);
}

#[test]
fn a_setting_that_needs_another_is_reported_while_that_is_off() {
    let params =
        Params { algorithm: Algorithm::C45, confidence: None, subtree_raising: false, ..Params::default() };
    let reasons: Vec<_> = params.unused(true, false).into_iter().map(|(_, reason)| reason).collect();
    assert_eq!(reasons, ["subtree_raising has no effect while confidence is off"]);
}

#[test]
fn every_setting_survives_the_model_file() {
    let huge = Params { max_depth: Some(usize::MAX), seed: u64::MAX, confidence: None, ..Params::default() };
    for setting in Setting::ALL {
        let others = other_values(setting, &huge);
        let model =
            others.iter().find_map(|params| fit(params, true).or_else(|_| fit(params, false)).ok()).unwrap();
        assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap().params(), model.params());
    }
}
