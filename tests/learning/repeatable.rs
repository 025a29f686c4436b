//! The same bits from any number of threads, any instruction set, and any layout in memory.

use cdtree::ndarray::{Array1, Array2, ArrayView2, ShapeBuilder, s};
use cdtree::{Dataset, InstructionSet, Matrix, MaxFeatures, Model, Params, Target, Trainer};

use crate::random::{Case, Weights, cases};
use crate::table::{Answers, Table, cart};

#[track_caller]
fn assert_same_bits(model: &Model, expected: &Model, how: &str) {
    assert!(model.to_bytes().unwrap() == expected.to_bytes().unwrap(), "the model differs {how}");
}

/// The instruction sets below the default one that this processor runs.
pub fn instruction_sets() -> Vec<InstructionSet> {
    #[cfg(target_arch = "x86_64")]
    let others = [
        InstructionSet::new().as_sse4_2().map(InstructionSet::Sse4_2),
        InstructionSet::new().as_avx2().map(InstructionSet::Avx2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let others = [None];
    [InstructionSet::baseline()].into_iter().chain(others.into_iter().flatten()).collect()
}

/// Calls `visit` with the same cells laid out in each way, and the way's name.
pub fn each_layout(x: &Array2<f64>, single: bool, mut visit: impl FnMut(Matrix, &str)) {
    fn lay_out<T: Copy>(x: &Array2<T>, gap: T, mut visit: impl FnMut(ArrayView2<T>, &str)) {
        let (rows, columns) = x.dim();
        for (by_column, order) in [(false, "row-major"), (true, "column-major")] {
            for (down, across) in [(1_isize, 1_isize), (2, 1), (2, 3), (-1, 1), (1, -1), (-2, -1)] {
                let shape = (rows * down.unsigned_abs(), columns * across.unsigned_abs());
                let mut store = Array2::from_elem(shape.set_f(by_column), gap);
                store.slice_mut(s![..;down, ..;across]).assign(x);
                visit(
                    store.slice(s![..;down, ..;across]),
                    &format!("{order} in steps of {down} and {across}"),
                );
            }
        }
    }
    // An infinity between the cells turns any stray read into an error.
    if single {
        lay_out(&x.mapv(|cell| cell as f32), f32::INFINITY, |view, name| visit(view.into(), name));
    } else {
        lay_out(x, f64::INFINITY, |view, name| visit(view.into(), name));
    }
}

/// Adds in turn each kind of setting that could bring an order of its own.
fn varied((index, mut case): (usize, Case)) -> Case {
    match index % 6 {
        0 => return case.with_limits(),
        1 => case.params.max_features = MaxFeatures::Sqrt,
        2 => case.params.max_leaf_nodes = Some(200),
        3 => case.params.confidence = Some(0.25),
        _ => {}
    }
    case
}

#[test]
fn any_number_of_threads() {
    for case in cases(0..5, 13_000..30_000).enumerate().map(varied) {
        let table = case.table();
        let fit =
            |threads| table.train(&case.params, |trainer, data| trainer.threads(threads).fit(data)).unwrap();
        let expected = fit(1);
        for threads in [2, 7] {
            assert_same_bits(&fit(threads), &expected, &format!("on {threads} threads"));
        }
    }
}

#[test]
fn any_number_of_threads_when_all_columns_tie() {
    let x = Array2::from_shape_fn((20_000, 8), |(row, _)| row as f64);
    let table = Table::new(x, Answers::Values((0..20_000).map(|row| 0.1 * f64::from(row % 7)).collect()));
    let params = Params { max_depth: Some(40), ..cart() };
    let fit = |threads| table.train(&params, |trainer, data| trainer.threads(threads).fit(data)).unwrap();
    let model = fit(1);
    assert!(
        (0..model.tree().node_count()).filter_map(|node| model.tree().split(node)).all(|s| s.column == 0)
    );
    assert_same_bits(&fit(2), &model, "on 2 threads");
    assert_same_bits(&fit(7), &model, "on 7 threads");
}

#[test]
fn any_instruction_set() {
    let all =
        cases(100..160, 2..150).chain(cases(200..215, 150..3000)).chain(cases(300..301, 13_000..20_000));
    for mut case in all.enumerate().map(varied) {
        case.params.max_depth = case.params.max_depth.or((case.rows > 1000).then_some(8));
        let table = case.table();
        let expected = table.fit(&case.params);
        for set in instruction_sets() {
            let model = table.train(&case.params, |trainer, data| trainer.instruction_set(set).fit(data));
            assert_same_bits(&model.unwrap(), &expected, &format!("with {set:?}"));
        }
    }
}

#[test]
fn any_layout_of_the_cells() {
    for mut case in cases(400..412, 2..600).chain(cases(500..501, 13_000..14_000)) {
        case.params.max_depth = (case.rows > 1000).then_some(4);
        let table = case.table();
        let (expected, schema) = (table.fit(&case.params), table.schema());
        each_layout(&table.x, table.single, |x, name| {
            let model = Trainer::new(&case.params).schema(&schema).fit(&table.dataset(&x));
            assert_same_bits(&model.unwrap(), &expected, name);
        });
    }
}

#[test]
fn strided_answers_and_weights() {
    fn spaced<T: Copy + Default>(items: &[T]) -> Array1<T> {
        items.iter().rev().flat_map(|&item| [T::default(), item]).collect()
    }
    for mut case in cases(600..604, 50..300) {
        (case.weights, case.single) = (Weights::Fractional, false);
        let table = case.table();
        let (labels, weights) = (spaced(table.labels()), spaced(table.weights.as_ref().unwrap()));
        let values = spaced(if let Answers::Values(values) = &table.y { values } else { &[] });
        let y = match table.y {
            Answers::Labels(_) => Target::Labels(labels.slice(s![..;-2])),
            Answers::Values(_) => Target::Values(values.slice(s![..;-2])),
        };
        let data = Dataset { x: (&table.x).into(), y, weights: Some(weights.slice(s![..;-2])) };
        let model = Trainer::new(&case.params).schema(&table.schema()).fit(&data).unwrap();
        assert_same_bits(&model, &table.fit(&case.params), "with strided answers");
    }
}
