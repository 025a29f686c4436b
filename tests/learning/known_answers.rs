//! Published answers on public data sets. The data is not part of the project: these checks read it from
//! `../shared/data`, and are ignored when it is not there.

use std::path::Path;

use cdtree::csv::Reader;
use cdtree::ndarray::{Axis, concatenate};
use cdtree::{Algorithm, ColumnKind, Model, Params, Schema, Test};

use crate::table::{Answers, Table, assert_near, cart, cart_by_entropy, id3, root_threshold};

/// Reads files that share their codes.
fn read<const N: usize>(names: [&str; N]) -> ([Table; N], Schema) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let mut reader = Reader::default();
    let tables = names.map(|name| {
        let cdtree::csv::Table { x, y, schema } = reader.read(folder.join(name)).unwrap();
        let cdtree::csv::TargetValues::Labels(labels) = y else { panic!("{name} has no labels") };
        let categorical =
            (0..x.ncols()).filter(|&column| schema.columns[column].kind == ColumnKind::Categorical);
        Table { categorical: categorical.collect(), ..Table::new(x, Answers::Labels(labels)) }
    });
    (tables, reader.schema().unwrap().clone())
}

fn right_answers(model: &Model, table: &Table) -> usize {
    model.predict_labels(&table.x).unwrap().iter().zip(table.labels()).filter(|(a, b)| a == b).count()
}

/// A tree of one split on one column, and the gain of that split.
fn stump(table: &Table, column: usize, params: Params) -> (Model, f64) {
    let categorical = if table.categorical.contains(&column) { vec![0] } else { Vec::new() };
    let alone = Table { x: table.x.select(Axis(1), &[column]), categorical, ..table.clone() };
    let model = alone.fit(&Params { max_depth: Some(1), ..params });
    let (tree, root) = (model.tree(), model.tree().summary(0));
    let left = tree.children(0).map(|child| tree.summary(child)).map(|child| child.weight * child.impurity);
    let gain = root.impurity - left.sum::<f64>() / root.weight;
    (model, gain)
}

fn assert_cuts(cuts: &[Vec<f64>], expected: [[f64; 2]; 4]) {
    assert_eq!(cuts.iter().map(Vec::len).collect::<Vec<_>>(), [2; 4], "{cuts:?}");
    cuts.concat()
        .iter()
        .zip(expected.as_flattened())
        .for_each(|(&cut, &expected)| assert_near(cut, expected, 1e-6));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn the_blogs_program() {
    let ([mut train, test], _) = read(["blog/ContinuousTrain.csv", "blog/ContinuousTest.csv"]);
    let params = Params { max_depth: Some(4), min_info_gain: 0.0001, ..id3(3) };
    for single in [false, true] {
        train.single = single;
        assert_cuts(&train.cuts(&params), [[5.45, 6.15], [2.95, 3.25], [2.7, 4.95], [0.8, 1.75]]);
        assert_eq!((right_answers(&train.fit(&params), &test), test.x.nrows()), (11, 14));
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn wekas_mdl_cuts_of_iris() {
    let files = ["blog/ContinuousTrain.csv", "blog/ContinuousValid.csv", "blog/ContinuousTest.csv"];
    let (parts, _) = read(files);
    let x = concatenate(Axis(0), &parts.each_ref().map(|part| part.x.view())).unwrap();
    let iris = Table::new(x, Answers::Labels(parts.each_ref().map(Table::labels).concat()));
    assert_cuts(&iris.cuts(&id3(0)), [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn quinlans_weather_gains() {
    let ([table], _) = read(["textbook/weather-nominal.csv"]);
    for (column, gain) in [0.24675, 0.02922, 0.15184, 0.04813].into_iter().enumerate() {
        assert_near(stump(&table, column, id3(0)).1, gain, 5e-6);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn quinlans_weather_tree_from_codes() {
    let ([table], _) = read(["textbook/weather-nominal.csv"]);
    let (model, named) = (table.clone().categorical(&[]).fit(&id3(0)), table.fit(&id3(0)));
    assert_eq!((right_answers(&model, &table), model.tree().leaf_count()), (14, 5));
    assert_eq!(model.apply(&table.x).unwrap(), named.apply(&table.x).unwrap());
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn zhous_watermelon_gains_and_tree() {
    let ([table], schema) = read(["textbook/watermelon-2.csv"]);
    for (column, gain) in [0.10813, 0.14267, 0.14078, 0.38059, 0.28916, 0.00605].into_iter().enumerate() {
        assert_near(stump(&table, column, id3(0)).1, gain, 5e-6);
    }
    let model = table.fit(&id3(0));
    let tree = model.tree();
    assert_near(tree.summary(0).impurity, 0.9975, 5e-5);
    let (mut found, mut pending) = (Vec::new(), vec![(0, String::new())]);
    while let Some((node, path)) = pending.pop() {
        let Some(split) = tree.split(node) else { continue };
        let (column, Test::Categories(codes)) = (&schema.columns[split.column], split.test) else { panic!() };
        let paths = codes.iter().map(|&code| format!("{path}{}/", column.categories[code as usize]));
        pending.extend(tree.children(node).zip(paths));
        found.push(format!("{path}{}", column.name));
    }
    let mut expected = ["纹理", "清晰/根蒂", "清晰/稍蜷/色泽", "清晰/稍蜷/乌黑/触感", "稍糊/触感"];
    expected.sort_unstable();
    found.sort_unstable();
    assert_eq!(found, expected);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn zhous_watermelon_cuts() {
    let ([table], _) = read(["textbook/watermelon-3.csv"]);
    for (column, cut, gain) in [(6, 0.3815, 0.26244), (7, 0.126, 0.34929)] {
        let (model, found) = stump(&table, column, cart_by_entropy());
        assert_near(root_threshold(&model).1, cut, 1e-12);
        assert_near(found, gain, 5e-6);
        assert_near(table.cuts(&id3(2))[column][0], cut, 1e-12);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn c45_on_adult_is_as_accurate_as_the_original() {
    const TRAINING_ROWS: usize = 32_561;
    let ([table], _) = read(["adult.csv"]);
    let complete = (0..table.x.nrows()).filter(|&row| table.x.row(row).iter().all(|cell| !cell.is_nan()));
    let (train, test): (Vec<usize>, Vec<usize>) = complete.partition(|&row| row < TRAINING_ROWS);
    assert_eq!((train.len(), test.len()), (30_162, 15_060));
    let model = table.select(&train).fit(&Params { algorithm: Algorithm::C45, ..cart() });
    let error = 100.0 - 100.0 * right_answers(&model, &table.select(&test)) as f64 / test.len() as f64;
    println!("adult: {error:.2}% error, {} leaves", model.tree().leaf_count());
    assert!(error <= 15.54);
}
