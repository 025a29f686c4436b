//! Columns of many categories: noise costs nothing, and what is real is still used.

use cdtree::ndarray::Array2;
use cdtree::{ClassWeight, ColumnKind, MaxFeatures, Params, Schema, Trainer};
use fastrand::Rng;

use crate::oracle::fit_and_check;
use crate::table::{Answers, Table, auto, c45, cart, cart_by_entropy, id3};

const UNSEEN: usize = 4000;

/// Each with whether it classifies.
fn learners() -> [(Params, bool); 7] {
    [
        (cart(), true),
        (cart_by_entropy(), true),
        (id3(0), true),
        (c45(), true),
        (auto(), true),
        (cart(), false),
        (auto(), false),
    ]
}

/// Columns for `first(row)`, sex and age. Sex gives the label 8 times in 10, or shifts the number.
fn people(seed: u64, rows: usize, classify: bool, mut first: impl FnMut(usize) -> f64) -> Table {
    let mut rng = Rng::with_seed(seed);
    let x = Array2::from_shape_fn((rows + UNSEEN, 3), |(row, column)| match column {
        0 => first(row),
        1 => rng.u8(..2).into(),
        _ => rng.u8(18..80).into(),
    });
    let y = answers(x.column(1).iter().map(|&sex| sex > 0.0), classify, &mut rng);
    Table::new(x, y)
}

fn answers(signal: impl Iterator<Item = bool>, classify: bool, rng: &mut Rng) -> Answers {
    match classify {
        true => Answers::Labels(signal.map(|is_set| i32::from(is_set ^ (rng.u8(..5) == 0))).collect()),
        false => Answers::Values(signal.map(|is_set| f64::from(is_set) + rng.f64()).collect()),
    }
}

fn held_out_score(table: &Table, params: &Params) -> f64 {
    let rows: Vec<usize> = (0..table.x.nrows()).collect();
    let (train, test) = rows.split_at(rows.len() - UNSEEN);
    table.select(test).score(&table.select(train).fit(params))
}

#[test]
fn a_categorical_column_of_noise_costs_no_more_than_a_numeric_one() {
    for (params, classify) in learners() {
        let score = |levels: Option<usize>| {
            let scores = (0..3).map(|seed| {
                let mut rng = Rng::with_seed(seed + 100);
                let table = people(seed, 600, classify, |row| match levels {
                    None => rng.f64(),
                    Some(usize::MAX) => row as f64,
                    Some(levels) => rng.usize(..levels) as f64,
                });
                held_out_score(&table.categorical(if levels.is_some() { &[0] } else { &[] }), &params)
            });
            scores.sum::<f64>() / 3.0
        };
        let numeric = score(None);
        for levels in [50, 300, 1500, usize::MAX] {
            let score = score(Some(levels));
            assert!(score >= numeric - 0.01, "{levels} levels: {score}, not {numeric}, for {params:?}");
        }
    }
}

#[test]
fn a_category_for_each_row_is_never_used_whatever_the_weights() {
    for (params, classify) in learners() {
        let table =
            people(1, 400, classify, |row| row as f64).categorical(&[0]).select(&Vec::from_iter(0..400));
        let uneven: Vec<f64> = (0..400).map(|row| 100.5 + f64::from(row % 7) * 300.0).collect();
        let class_weight = if classify { ClassWeight::ByLabel(vec![(1, 3.0)]) } else { ClassWeight::Uniform };
        for model in [
            table.fit(&params),
            table.clone().weighted(&uneven).fit(&params),
            table.clone().weighted(&[0.0025; 400]).fit(&params),
            table.fit(&Params { class_weight, ..params.clone() }),
        ] {
            let importances = model.feature_importances().unwrap();
            assert!(importances[0] == 0.0 && importances[1] > 0.0, "{importances:?} for {params:?}");
        }
    }
}

#[test]
fn copies_do_not_make_an_id_look_informative() {
    for ((params, classify), (ids, copies)) in
        learners().into_iter().flat_map(|learner| [(400, 2), (100, 20)].map(|size| (learner.clone(), size)))
    {
        let numeric = people(6, ids, classify, |row| (row * 7919 % 4001) as f64);
        let categorical = numeric.clone().categorical(&[0]);
        let even = Vec::from_iter((0..ids * copies).map(|row| row % ids));
        let uneven = Vec::from_iter((0..ids).flat_map(|row| vec![row; 1 + row * 7 % (2 * copies)]));
        for mut rows in [even, uneven] {
            rows.extend(ids..ids + UNSEEN);
            let [score, numeric] =
                [&categorical, &numeric].map(|table| held_out_score(&table.select(&rows), &params));
            assert!(score >= numeric - 0.03, "{score}, not {numeric}, for {ids} ids and {params:?}");
        }
    }
}

#[test]
fn an_id_is_not_used_after_oversampling() {
    for (params, classify) in learners() {
        let table = people(9, 0, classify, |row| row as f64).categorical(&[0]);
        let model = table.select(&Vec::from_iter((0..1000).chain(0..150))).fit(&params);
        assert_eq!(model.feature_importances().unwrap()[0], 0.0, "{params:?}");
    }
}

#[test]
fn survey_weights_do_not_make_noise_lead() {
    let mut rng = Rng::with_seed(10);
    let x = Array2::from_shape_fn((1000, 3), |(_, column)| rng.u32(..[300, 5, 5][column]).into());
    let labels = x.rows().into_iter().map(|row| i32::from((row[1] + row[2] > 4.0) ^ (rng.u8(..10) == 0)));
    let table = Table::new(x.clone(), Answers::Labels(labels.collect())).categorical(&[0]);
    let table = table.weighted(&Vec::from_iter((0..1000).map(|_| f64::from(rng.u8(1..50)))));
    for params in [cart(), id3(0), c45()] {
        let model = fit_and_check(&table, &Params { max_depth: Some(2), confidence: None, ..params });
        assert_ne!(model.tree().split(0).unwrap().column, 0);
    }
}

#[test]
fn noise_is_charged_when_id3_finds_no_cut_in_the_other_columns() {
    let mut rng = Rng::with_seed(11);
    let x = Array2::from_shape_fn((600, 2), |(_, column)| rng.u32(..[200, 1 << 20][column]).into());
    let table = Table::new(x, Answers::Labels((0..600).map(|_| rng.i32(0..2)).collect())).categorical(&[0]);
    assert_eq!(fit_and_check(&table, &id3(0)).tree().leaf_count(), 1);
}

#[test]
fn the_id_of_a_group_is_not_informative() {
    let (mut rng, groups) = (Rng::with_seed(7), Vec::from_iter((0..1000).map(|row| row / 10)));
    let labels: Vec<i32> = (0..100).flat_map(|_| [rng.i32(0..2); 10]).collect();
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| match column {
        0 => groups[row] as f64,
        _ => f64::from(labels[row]) + 1.5 * rng.f64(),
    });
    let table = Table::new(x, Answers::Labels(labels)).categorical(&[0]);
    let (schema, x) = (table.schema(), (&table.x).into());
    for params in [cart(), id3(0), c45(), auto()] {
        let model = Trainer::new(&params).schema(&schema).groups(&groups).fit(&table.dataset(&x)).unwrap();
        assert_eq!(model.tree().split(0).unwrap().column, 1, "{params:?}");
    }
}

#[test]
fn groups_that_cross_the_categories_do_not_hide_them() {
    let mut rng = Rng::with_seed(12);
    let mut table = people(12, 0, true, |_| rng.u8(..50).into()).categorical(&[0]);
    table.y = answers(table.x.column(0).iter().map(|level| level % 2.0 == 0.0), true, &mut rng);
    let (schema, x, sites) =
        (table.schema(), (&table.x).into(), Vec::from_iter((0..4000).map(|row| row % 3)));
    for params in [cart(), c45()] {
        let model = Trainer::new(&params).schema(&schema).groups(&sites).fit(&table.dataset(&x)).unwrap();
        assert!(model.tree() == table.fit(&params).tree() && model.tree().split(0).unwrap().column == 0);
    }
}

#[test]
fn the_key_of_a_look_up_table_is_used() {
    let mut rng = Rng::with_seed(8);
    let (answers, codes): (Vec<_>, Vec<_>) =
        ((0..200).map(|_| rng.i32(0..2)).collect(), (0..3000).map(|_| rng.usize(..200)).collect());
    // Each code lies in one region, so the rows are far less varied than independent columns would make them.
    let x = Array2::from_shape_fn((3000, 2), |(row, column)| [codes[row], codes[row] % 10][column] as f64);
    let table = Table::new(x, Answers::Labels(codes.iter().map(|&code| answers[code]).collect()))
        .categorical(&[0, 1]);
    for params in [cart(), id3(0), c45()] {
        assert!(table.score(&table.fit(&params)) > 0.99, "{params:?}");
    }
}

#[test]
fn an_informative_column_of_1000_levels_is_used() {
    for (params, classify) in learners() {
        let mut rng = Rng::with_seed(2);
        let mut table = people(3, 10_000, classify, |_| rng.u32(..1000).into()).categorical(&[0]);
        table.y = answers(table.x.column(0).iter().map(|level| level % 2.0 == 0.0), classify, &mut rng);
        let score = held_out_score(&table, &params);
        assert!(score > if classify { 0.66 } else { 0.5 }, "{score} for {params:?}");
    }
}

#[test]
fn columns_that_only_tell_together_are_found() {
    let x = Array2::from_shape_fn((1600, 2), |(row, column)| [row % 20, row / 20 % 20][column] as f64);
    let labels = x.rows().into_iter().map(|row| row.sum() as i32 % 2).collect();
    let table = Table::new(x, Answers::Labels(labels)).categorical(&[0, 1]);
    for params in [cart(), id3(0)] {
        assert_eq!(table.score(&fit_and_check(&table, &params)), 1.0);
    }
}

#[test]
fn an_identifier_changes_nothing() {
    for (params, classify) in learners() {
        let params = Params { max_features: MaxFeatures::Fraction(0.7), ..params };
        let table = people(4, 0, classify, |row| row as f64).select(&Vec::from_iter(0..400));
        let mut schema = Schema::with_categorical(3, &[]).unwrap();
        schema.columns[0].kind = ColumnKind::Identifier;
        let with = Trainer::new(&params).schema(&schema).fit(&table.dataset(&(&table.x).into())).unwrap();
        let rest = Table::new(table.x.slice(cdtree::ndarray::s![.., 1..]).to_owned(), table.y.clone());
        assert_eq!(with.apply(&table.x).unwrap(), rest.fit(&params).apply(&rest.x).unwrap(), "{params:?}");
    }
}

/// A table of classes by categories would take 8 GB.
#[test]
fn cost_follows_the_rows_and_not_classes_times_categories() {
    let x: Vec<f64> = (0..300_000).map(|row| f64::from(row / 3)).collect();
    let labels: Vec<i32> = (0..300_000).map(|row| row / 3 % 10_000).collect();
    let table = Table::labelled(&x, &labels).categorical(&[0]);
    for (params, leaves) in [(cart(), 2), (cart_by_entropy(), 2), (id3(0), 100_000), (c45(), 100_000)] {
        let model = table.fit(&Params { max_depth: Some(1), ..params });
        let tree = model.tree();
        assert_eq!(tree.leaf_count(), leaves);
        assert!(tree.children(0).any(|child| tree.summary(child).classes.len() < 10_000));
    }
}

#[test]
fn many_classes_part_where_their_categories_do() {
    let mut rng = Rng::with_seed(5);
    let x: Vec<f64> = (0..20_000).map(|_| rng.u8(..100).into()).collect();
    let labels: Vec<i32> = x.iter().map(|&level| level as i32 % 2 * 40 + rng.i32(0..40)).collect();
    for params in [cart(), cart_by_entropy()] {
        let model =
            Table::labelled(&x, &labels).categorical(&[0]).fit(&Params { max_depth: Some(1), ..params });
        assert_eq!([1, 2].map(|child| model.tree().summary(child).classes.len()), [40, 40]);
    }
}
