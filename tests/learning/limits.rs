//! Input that is refused, input at the edge of what is taken, and settings at their exact bounds.

use cdtree::limits::{MAX_CATEGORIES, MAX_CLASSES, MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS};
use cdtree::ndarray::{Array2, arr0, array};
use cdtree::{Dataset, Error, MaxFeatures, Params, fit};

use crate::oracle::fit_and_check;
use crate::table::{Table, assert_refused, cart, cart_by_entropy, id3, root_threshold, unpruned_c45};

fn count_to(len: usize) -> Vec<f64> {
    (0..len).map(|index| index as f64).collect()
}

#[test]
fn too_many_rows_or_columns_are_refused_before_any_is_read() {
    let (cell, label) = (arr0(1.0_f32), arr0(0));
    for (rows, columns, limit) in
        [(MAX_ROWS + 1, 1, MAX_ROWS), (1, MAX_COLUMNS + 1, MAX_COLUMNS), (1 << 40, 1 << 20, MAX_ROWS)]
    {
        let (x, y) = (cell.broadcast((rows, columns)).unwrap(), label.broadcast(rows).unwrap());
        let result = fit(&Dataset::classification(x, y), &cart());
        assert!(matches!(result, Err(Error::Limit(_))));
        assert_refused(result, &[&limit.to_string()]);
    }
}

#[test]
fn an_output_past_the_address_space_is_an_error() {
    let model = Table::labelled(&count_to(8), &[0, 1, 2, 3, 4, 5, 6, 7]).fit(&cart());
    let cell = arr0(1.0_f32);
    assert!(model.predict_probabilities(cell.broadcast((1 << 62, 1)).unwrap()).is_err());
}

#[test]
fn classes_up_to_the_limit() {
    let table =
        |classes: usize| Table::labelled(&count_to(classes), &(0..classes as i32).collect::<Vec<_>>());
    let most = table(MAX_CLASSES);
    let model = most.fit(&Params { max_depth: Some(1), min_samples_leaf: 4900, ..cart_by_entropy() });
    assert_eq!((model.classes(), root_threshold(&model)), (most.labels(), (0, 4999.5)));
    assert_refused(table(MAX_CLASSES + 1).try_fit(&cart()), &[&MAX_CLASSES.to_string(), "regression"]);
}

#[test]
fn categories_up_to_the_limit() {
    let table = |count: usize| {
        let labels: Vec<i32> = (0..count).map(|code| i32::from(code % 3 == 0)).collect();
        Table::labelled(&count_to(count), &labels).categorical(&[0])
    };
    let most = table(MAX_CATEGORIES);
    let model = most.fit(&cart());
    assert!(model.tree().leaf_count() == 2 && model.predict_labels(&most.x).unwrap() == most.labels());
    assert_refused(table(MAX_CATEGORIES + 1).try_fit(&cart()), &[&MAX_CATEGORIES.to_string(), "column 0"]);
}

#[test]
fn category_codes_are_whole_and_fit_32_bits() {
    let table = |code: f64| Table::labelled(&[0.0, 1.0, code], &[0, 0, 1]).categorical(&[0]);
    for code in [2.5, 2_147_483_648.0, -2_147_483_649.0, 1e-300] {
        assert_refused(table(code).try_fit(&cart()), &["column 0", "row 2"]);
    }
    for code in [i32::MIN, i32::MAX] {
        let table = table(code.into());
        assert_eq!(table.fit(&cart()).predict_labels(&table.x).unwrap(), [0, 0, 1]);
    }
}

#[test]
fn targets_and_weights_up_to_the_limit() {
    let (x, top) = (count_to(4), MAX_MAGNITUDE);
    let table = Table::valued(&x, &[-top, -top, top, top]).weighted(&[top; 4]);
    let model = fit_and_check(&table, &cart());
    assert_eq!(model.predict_values(&table.x).unwrap(), [-top, -top, top, top]);
    assert_refused(Table::valued(&x, &[0.0, 2.0 * top, 0.0, 0.0]).try_fit(&cart()), &["row 1", "limit"]);
    assert_refused(table.weighted(&[1.0, 1.0, 2.0 * top, 1.0]).try_fit(&cart()), &["row 2", "limit"]);
}

#[test]
fn cells_of_any_finite_size() {
    let doubles =
        [f64::MIN, -1e308, -5e-324, 0.0, 5e-324, 1e-323, 1e39, 1e40, f64::MAX.next_down(), f64::MAX];
    let floats = [f32::MIN, -3e38, -1e-45, 0.0, 1e-45, 3e-45, 1.0, 3e38, f32::MAX.next_down(), f32::MAX];
    let labels = [0, 1, 0, 1, 0, 1, 0, 1, 0, 1];
    for (x, single) in [(doubles, false), (floats.map(f64::from), true)] {
        let table = Table { single, ..Table::labelled(&x, &labels) };
        for params in [cart(), id3(10)] {
            let model = table.fit(&params);
            assert_eq!(table.train(&params, |_, data| model.predict_labels(data.x)).unwrap(), labels);
        }
    }
}

#[test]
fn a_light_row_is_not_lost_beside_heavy_ones() {
    for light in [1e-10, 1e-20, 1e-80] {
        let weights = [1.0, 1.0, light, light];
        let table = Table::labelled(&count_to(4), &[0, 0, 0, 1]).weighted(&weights);
        for params in [cart(), cart_by_entropy()] {
            assert_eq!(fit_and_check(&table, &params).predict_labels(&table.x).unwrap(), table.labels());
        }
    }
    let table = Table::valued(&count_to(4), &[1.0, 1.0, 1.0, 2.0]).weighted(&[1.0, 1.0, 1e-13, 1e-13]);
    assert_eq!(fit_and_check(&table, &cart()).predict_values(&table.x).unwrap(), [1.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_split_that_just_reaches_a_limit_is_made() {
    let table = Table::labelled(&count_to(4), &[0, 0, 1, 1]);
    for (reached, passed) in [
        (Params { max_depth: Some(1), ..cart() }, Params { max_depth: Some(0), ..cart() }),
        (Params { min_samples_split: 4, ..cart() }, Params { min_samples_split: 5, ..cart() }),
        (Params { min_samples_leaf: 2, ..cart() }, Params { min_samples_leaf: 3, ..cart() }),
        (Params { min_samples_leaf: 2, ..cart() }, Params { min_samples_leaf: usize::MAX, ..cart() }),
        (
            Params { min_impurity_decrease: 0.5, ..cart() },
            Params { min_impurity_decrease: 0.500001, ..cart() },
        ),
        (Params { min_info_gain: 1.0, ..cart() }, Params { min_info_gain: 1.000001, ..cart() }),
    ] {
        assert_eq!(root_threshold(&table.fit(&reached)), (0, 1.5), "{reached:?}");
        assert_eq!(table.fit(&passed).tree().node_count(), 1, "{passed:?}");
    }
    let halves = Params { min_weight_fraction_leaf: 0.5, ..cart() };
    for weight in [1.0, 0.1, 0.3, 1e-7] {
        let table = Table::labelled(&count_to(6), &[0, 1, 1, 1, 1, 1]).weighted(&[weight; 6]);
        assert_eq!(root_threshold(&table.fit(&halves)), (0, 2.5));
    }
}

#[test]
fn the_largest_settings_are_no_limit() {
    let table = Table::labelled(&count_to(6), &[0, 1, 0, 1, 0, 1]);
    for params in [cart(), id3(usize::MAX)] {
        let (most, max_features) = (Some(usize::MAX), MaxFeatures::Count(usize::MAX));
        let model = table.fit(&Params { max_depth: most, max_leaf_nodes: most, max_features, ..params });
        assert_eq!(model.predict_labels(&table.x).unwrap(), table.labels());
    }
}

#[test]
fn an_infinite_cell_is_refused_wherever_it_is() {
    for (rows, row) in [(3, 0), (70, 69), (40_000, 23_456)] {
        for (params, categorical) in [(cart(), &[][..]), (cart(), &[2]), (id3(3), &[]), (unpruned_c45(), &[])]
        {
            let mut table = Table::labelled(&vec![1.0; rows * 4], &vec![0; rows]).categorical(categorical);
            table.x[[row, 2]] = f64::NEG_INFINITY;
            for single in [false, true] {
                table.single = single;
                assert_refused(table.try_fit(&params), &["inf", &format!("row {row}"), "column 2"]);
            }
        }
    }
}

#[test]
fn predict_refuses_infinities_and_empty_input() {
    let model = Table::labelled(&[1.0, 0.0, 2.0, 0.0], &[0, 1]).fit(&cart());
    assert_refused(model.predict_labels(&array![[1.0, f64::INFINITY]]), &["infinite", "column 1"]);
    assert_refused(model.apply_row(&[1.0, f32::INFINITY]), &["infinite", "column 1"]);
    assert_refused(model.predict_labels(&Array2::<f64>::zeros((0, 2))), &["0 rows"]);
    assert_refused(model.predictor(1).labels((&array![[1.0, 0.0]]).into(), &mut [0; 2]), &["2 places"]);
}
