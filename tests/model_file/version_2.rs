//! What version 2 stores, and how it meets the files of a later release.

use cdtree::ndarray::Array2;
use cdtree::{Algorithm, ClassWeight, ColumnKind, Dataset, DateOrder, MaxFeatures, Model, Params};

use crate::blueprint::{Ask, Blueprint, Bytes, Section, column, every_test, file, section};
use crate::fault;

/// Every kind of column, of split and of setting.
fn everything(classify: bool) -> Blueprint {
    let mut plan = every_test(classify);
    plan.schema
        .columns
        .extend(ColumnKind::ALL.iter().map(|&kind| cdtree::Column { kind, ..column(kind.name(), &[]) }));
    plan.schema.encoding = "GBK".into();
    plan.schema.date_order = Some(DateOrder::MonthFirst);
    (plan.params.max_depth, plan.params.max_features) = (Some(9), MaxFeatures::Fraction(0.5));
    if classify {
        plan.schema.label_type = "bool".into();
        (plan.params.algorithm, plan.params.confidence) = (Algorithm::C45, None);
        plan.params.class_weight = ClassWeight::ByLabel(vec![(-7, 0.5)]);
    } else {
        plan.tuning = Some((0.75, 5));
    }
    plan
}

/// The file of `everything` with the section of this name replaced, or added.
fn with(classify: bool, new: Section) -> Vec<u8> {
    let mut sections = everything(classify).sections();
    sections.retain(|old| old.name != new.name);
    sections.insert(0, new);
    file(&sections)
}

fn edited(classify: bool, name: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut section =
        everything(classify).sections().into_iter().find(|section| section.name == name).unwrap();
    edit(&mut section.contents);
    with(classify, section)
}

#[test]
fn the_saved_files_load_and_are_written_byte_for_byte() {
    for (name, plan) in [("classifier", everything(true)), ("regressor", everything(false))] {
        let path = format!("{}/tests/model_file/saved/{name}-v2.cdtree", env!("CARGO_MANIFEST_DIR"));
        let model = Model::load(&path).unwrap();
        assert_eq!(
            (model.schema(), model.classes(), model.params()),
            (&plan.schema, &plan.labels[..], &plan.params)
        );
        assert_eq!(model.tuning().map(|tuning| (tuning.score, tuning.folds)), plan.tuning);
        let bytes = std::fs::read(&path).unwrap();
        assert!(model.to_bytes().unwrap() == bytes && plan.bytes() == bytes, "the format has changed");
    }
}

#[test]
fn sections_come_in_any_order_and_an_unknown_optional_one_is_skipped() {
    let plan = everything(true);
    let mut sections = plan.sections();
    sections.reverse();
    sections.insert(2, Section { required: false, ..section("notes", |out| _ = out.text("anything")) });
    assert_eq!(Model::from_bytes(&file(&sections)).unwrap(), plan.model());
}

#[test]
fn absent_settings_have_their_defaults() {
    let one = section("settings", |out| _ = out.count(1).text("max_depth").byte(0).integer(3));
    let model = Model::from_bytes(&with(true, one)).unwrap();
    assert_eq!(model.params(), &Params { max_depth: Some(3), ..Params::default() });
    let mut sections = everything(true).sections();
    sections.retain(|section| !["settings", "input"].contains(&section.name));
    assert_eq!(Model::from_bytes(&file(&sections)).unwrap().params(), &Params::default());
}

#[test]
fn what_a_later_release_adds_is_refused_by_name() {
    let setting =
        |name, value: fn(&mut Bytes)| with(true, section("settings", |out| value(out.count(1).text(name))));
    let mut one_leaf = Blueprint::new(vec![column("x", &[])], &[]).filled(|_| vec![1.0]).sections();
    *one_leaf.iter_mut().find(|section| section.name == "nodes").unwrap().contents.last_mut().unwrap() = 9;
    let mut version_3 = everything(true).bytes();
    version_3[8] = 3;
    for (bytes, expected) in [
        (with(true, section("costs", |_| {})), "section \"costs\""),
        (
            with(true, section("columns", |out| _ = out.count(1).text("x").text("colour").count(0))),
            "column kind \"colour\"",
        ),
        (with(true, section("input", |out| _ = out.text("").text("lunar"))), "date order \"lunar\""),
        (setting("patience", |out| _ = out.byte(0).integer(1)), "setting \"patience\""),
        (setting("criterion", |out| _ = out.byte(2).text("twoing")), "criterion \"twoing\""),
        (setting("max_depth", |out| _ = out.byte(7)), "max_depth has a value of unknown kind 7"),
        (file(&one_leaf), "split kind 9"),
        (edited(false, "values", |values| values[4] = 8), "value kind 8"),
        (version_3, "version 3"),
    ] {
        let message = fault(&bytes);
        assert!(message.contains(expected) && message.contains("newer release"), "{message}");
        assert!(!message.contains("damaged"), "{message}");
    }
}

#[test]
fn faulty_sections_and_values_are_damage() {
    let put = |at: usize, real: f64| {
        move |values: &mut Vec<u8>| values[at..at + 8].copy_from_slice(&real.to_le_bytes())
    };
    let (mut twice, mut lacking) = (everything(true).sections(), everything(true).sections());
    twice.push(section("input", |_| {}));
    lacking.pop();
    let probabilities = 5 + 8 * everything(true).nodes.len();
    for (bytes, expected) in [
        (file(&twice), "two sections \"input\""),
        (file(&lacking), "no section \"values\""),
        (edited(true, "target", |target| target.push(0)), "left over"),
        (edited(false, "values", |values| values[0] = 3), "values for 3 outputs"),
        (edited(true, "values", |values| values[4] = 0), "do not suit 3 classes"),
        (edited(true, "values", |values| values[4] = 2), "middle of a field"),
        (edited(true, "values", put(5, 3.0)), "node 0 predicts 3"),
        (edited(true, "values", put(5, 0.5)), "node 0 predicts 0.5"),
        (edited(true, "values", put(5, -1.0)), "node 0 predicts -1"),
        (edited(false, "values", put(5, f64::NAN)), "node 0 predicts NaN"),
        (edited(true, "values", put(probabilities, 0.99)), "do not make up 1"),
    ] {
        let message = fault(&bytes);
        assert!(message.contains(expected) && message.contains("damaged"), "{message}");
    }
}

#[test]
fn values_are_read_and_not_derived() {
    let bytes = edited(false, "values", |values| values[5..13].copy_from_slice(&42f64.to_le_bytes()));
    let model = Model::from_bytes(&bytes).unwrap();
    assert_eq!(model.node_prediction(0), 42.0);
    assert_ne!(model.tree().summary(0).mean, 42.0);
}

#[test]
fn each_kind_of_column_takes_its_own_splits() {
    for &kind in ColumnKind::ALL {
        let loads = |ask| {
            let mut plan = Blueprint::new(vec![cdtree::Column { kind, ..column("x", &[]) }], &[]);
            plan.split(0, 0, ask, 1);
            Model::from_bytes(&plan.filled(|_| vec![1.0]).bytes()).is_ok()
        };
        let (is_category, is_read) = (kind == ColumnKind::Categorical, kind != ColumnKind::Identifier);
        assert_eq!(loads(Ask::Threshold(0.5)), is_read && !is_category);
        assert_eq!(loads(Ask::Intervals(vec![[0.0, 1.0], [1.0, 2.0]])), is_read && !is_category);
        assert_eq!(loads(Ask::Categories(vec![0, 1])), is_category);
        assert_eq!(loads(Ask::Present), is_read);
    }
}

#[test]
fn the_prediction_is_the_first_of_the_likeliest_classes() {
    for counts in (1..14).flat_map(|a| (1..14).flat_map(move |b| [[a, b, 0], [a, b, 7]])) {
        // Each class has the same rows on both sides, so all tie at the root; one more class tells the sides apart.
        let side: Vec<i32> = (0..3).flat_map(|class| vec![class; counts[class as usize]]).collect();
        for (y, shrinkage) in [
            (side.clone(), 0.0),
            ([&side[..], &side, &[3]].concat(), 0.0),
            ([&side[..], &side, &[3]].concat(), 2.5),
        ] {
            let x = Array2::from_shape_fn((y.len(), 1), |(row, _)| f64::from(row >= side.len()));
            let params = Params { class_weight: ClassWeight::Balanced, shrinkage, ..Params::default() };
            let model = cdtree::fit(&Dataset::classification(&x, &y), &params).unwrap();
            let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
            let probabilities = model.predict_probabilities(&x).unwrap();
            for (shares, label) in
                probabilities.chunks(model.classes().len()).zip(model.predict_labels(&x).unwrap())
            {
                let first =
                    shares.iter().position(|share| shares.iter().all(|other| share >= other)).unwrap();
                assert_eq!(label, model.classes()[first], "{counts:?} {shares:?}");
            }
            assert_eq!(model.node_prediction(0), 0.0, "the lowest of tied classes wins");
        }
    }
}
