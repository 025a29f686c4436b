//! A sparse matrix gives the bits that its dense form does.

use cdtree::ndarray::{Array2, ArrayView2};
use cdtree::{
    Algorithm, ColumnKind, Criterion, Dataset, Discretiser, Matrix, MaxFeatures, Params, Sparse, SparseIndex,
    SplitChoice, Target, Trainer, Value,
};
use fastrand::Rng;

use crate::random::{Case, cases};
use crate::repeatable::instruction_sets;
use crate::table::{Answers, Table, assert_refused, c45, cart, id3};

/// Calls `job` with `x` compressed by rows or by columns. An untidy one has its indices shuffled, some zeros stored,
/// and some cells in two halves.
fn with_typed<I: SparseIndex + TryFrom<usize>, T: Value, R>(
    x: ArrayView2<f64>,
    rng: &mut Rng,
    job: impl FnOnce(Matrix) -> R,
) -> R {
    let (is_by_rows, is_untidy) = (rng.bool(), rng.bool());
    let index = |index: usize| I::try_from(index).ok().unwrap();
    let (mut offsets, mut indices, mut values) = (vec![index(0)], Vec::new(), Vec::new());
    for line in if is_by_rows { x.rows() } else { x.columns() } {
        let mut cells = Vec::new();
        for (place, &value) in line.iter().enumerate() {
            match is_untidy && rng.u8(..4) == 0 {
                true => cells.extend([(place, value / 2.0); 2]),
                false => cells.extend((value != 0.0).then_some((place, value))),
            }
        }
        if is_untidy {
            rng.shuffle(&mut cells);
        }
        indices.extend(cells.iter().map(|cell| index(cell.0)));
        values.extend(cells.iter().map(|cell| T::nearest(cell.1)));
        offsets.push(index(indices.len()));
    }
    let make = if is_by_rows { Sparse::csr } else { Sparse::csc };
    job((&make(x.dim(), &offsets, &indices, &values).unwrap()).into())
}

fn with_sparse<R>(table: &Table, rng: &mut Rng, job: impl FnOnce(Matrix) -> R) -> R {
    match (rng.bool(), table.single) {
        (true, true) => with_typed::<i32, f32, R>(table.x.view(), rng, job),
        (true, false) => with_typed::<u32, f64, R>(table.x.view(), rng, job),
        (false, true) => with_typed::<usize, f32, R>(table.x.view(), rng, job),
        (false, false) => with_typed::<i64, f64, R>(table.x.view(), rng, job),
    }
}

/// The case's table with a share of zeros in each column, from none to all, and with many more columns half the time.
fn thinned(case: &mut Case, rng: &mut Rng) -> Table {
    if rng.bool() {
        case.features = case.features.repeat(rng.usize(2..6));
    }
    let mut table = case.table();
    for mut column in table.x.columns_mut() {
        let zeros = [0.0, 0.3, 0.7, 0.9, 0.98, 1.0][rng.usize(..6)];
        let (is_signed, keeps_missing) = (rng.u8(..3) > 0, rng.bool());
        column.mapv_inplace(|cell| match rng.f64() < zeros && !(keeps_missing && cell.is_nan()) {
            true => 0.0,
            false if is_signed => cell,
            false => cell.abs(),
        });
    }
    table
}

/// Turns on each setting that has a search or a pass of its own, now and then.
fn vary(params: &mut Params, table: &mut Table, rng: &mut Rng) {
    let mut classes = table.labels().to_vec();
    classes.sort_unstable();
    classes.dedup();
    if let Answers::Values(values) = &mut table.y {
        let criteria =
            [Criterion::SquaredError, Criterion::Poisson, Criterion::AbsoluteError, Criterion::Quantile];
        params.criterion = Some(criteria[rng.usize(..4)]);
        match params.criterion {
            Some(Criterion::Poisson) => values.iter_mut().for_each(|value| *value = value.abs() + 0.01),
            Some(Criterion::Quantile) => params.quantile = 0.8,
            _ => {}
        }
    }
    if params.algorithm == Algorithm::Cart {
        if rng.u8(..4) == 0 {
            params.splitter = SplitChoice::Random;
        }
        if classes.len() <= 2 && rng.u8(..3) == 0 {
            let direction = |column| if table.categorical.contains(&column) { 0 } else { rng.i8(-1..=1) };
            params.monotonic_cst = (0..table.x.ncols()).map(direction).map(f64::from).collect();
        }
    }
    if params.algorithm == Algorithm::Id3 && params.max_bin > 0 {
        params.discretiser =
            [Discretiser::Bisection, Discretiser::KMeans, Discretiser::Optimal][rng.usize(..3)];
    }
    params.seed = rng.u64(..);
    match rng.u8(..10) {
        0 => params.max_features = MaxFeatures::Sqrt,
        1 => params.max_features = MaxFeatures::Count(1),
        2 => params.max_leaf_nodes = Some(rng.usize(2..40)),
        3 => params.ccp_alpha = 0.003,
        4 | 5 if params.algorithm == Algorithm::C45 => params.confidence = Some(0.25),
        6 if params.algorithm == Algorithm::Cart
            && params.splitter == SplitChoice::Best
            && table.x.nrows() < 250 =>
        {
            (params.lookahead, params.max_depth) = (4, Some(4));
        }
        _ => {}
    }
}

#[track_caller]
fn assert_same_as_dense(table: &Table, params: &Params, rng: &mut Rng) {
    let (dense, schema, levels) = (table.fit(params), table.schema(), instruction_sets());
    let level = levels.get(rng.usize(..2 * levels.len())).copied().unwrap_or(cdtree::InstructionSet::new());
    let trainer = Trainer::new(params).schema(&schema).threads(rng.usize(1..4)).instruction_set(level);
    with_sparse(table, rng, |x| {
        let model = trainer.fit(&table.dataset(&x)).unwrap();
        assert!(model.to_bytes().unwrap() == dense.to_bytes().unwrap(), "the model differs with {params:?}");
        assert_eq!(model.apply(x).unwrap(), dense.apply(&table.x).unwrap());
    });
}

#[test]
fn every_learner_grows_the_dense_tree() {
    for case in cases(0..200, 2..250).chain(cases(0..1, 10_000..11_000)) {
        let rng = &mut Rng::with_seed(case.seed);
        let mut case = if case.rows > 250 || rng.bool() { case.with_limits() } else { case };
        let mut table = thinned(&mut case, rng);
        vary(&mut case.params, &mut table, rng);
        if case.rows > 250 {
            (case.params.max_depth, case.params.discretiser) = (Some(6), Discretiser::Bisection);
        }
        assert_same_as_dense(&table, &case.params, rng);
    }
}

#[test]
fn several_outputs_grow_the_dense_tree() {
    for mut case in cases(0..30, 2..200).filter(|case| case.params.algorithm == Algorithm::Cart) {
        let rng = &mut Rng::with_seed(case.seed);
        let mut table = Table { single: false, ..thinned(&mut case, rng) };
        vary(&mut case.params, &mut table, rng);
        (case.params.monotonic_cst, case.params.lookahead) = (Vec::new(), 0);
        let (shape, schema) = ((case.rows, rng.usize(2..12)), table.schema());
        let labels = Array2::from_shape_fn(shape, |_| rng.i32(0..3));
        let values = Array2::from_shape_fn(shape, |_| rng.f64());
        let fit = |x: Matrix| {
            let y = match case.classes {
                0 => Target::ValueColumns(values.view()),
                _ => Target::LabelColumns(labels.view()),
            };
            let model = Trainer::new(&case.params).schema(&schema).fit(&Dataset { y, ..table.dataset(&x) });
            model.unwrap().to_bytes().unwrap()
        };
        assert!(with_sparse(&table, rng, fit) == fit((&table.x).into()));
    }
}

#[test]
fn auto_chooses_the_dense_tree() {
    for mut case in cases(0..2, 30..60) {
        let rng = &mut Rng::with_seed(case.seed);
        let table = thinned(&mut case, rng);
        let copies: Vec<usize> = (0..2 * case.rows).map(|_| rng.usize(..case.rows)).chain([0]).collect();
        let table = if rng.bool() { table.select(&copies) } else { table };
        assert_same_as_dense(&table, &crate::table::auto(), rng);
    }
}

#[test]
fn validation_identifiers_and_explanations_are_those_of_the_dense_table() {
    for mut case in cases(0..3, 100..200) {
        let rng = &mut Rng::with_seed(case.seed);
        let table = thinned(&mut case, rng);
        let held_out = table.select(&(0..case.rows).step_by(3).collect::<Vec<_>>());
        let (table, held_out) = (Table { single: false, ..table }, Table { single: false, ..held_out });
        let mut schema = table.schema();
        schema.columns[0].kind = ColumnKind::Identifier;
        let all = |x: Matrix, later: Matrix| {
            let trainer = || Trainer::new(&case.params).schema(&schema);
            let model = trainer().validation(held_out.dataset(&later)).fit(&table.dataset(&x)).unwrap();
            let mut shap = vec![0.0; later.rows() * later.columns() * model.classes().len().max(1)];
            model.explainer(1).shap_values(later, &mut shap).unwrap();
            let candidates = trainer().split_candidates(&table.dataset(&x), None, 0).unwrap();
            let unseen = model.predictor(1).count_unseen(later, 2).unwrap();
            (model.to_bytes().unwrap(), model.explain(later).unwrap(), shap, candidates, unseen)
        };
        let found =
            with_sparse(&table, &mut rng.fork(), |x| with_sparse(&held_out, rng, |later| all(x, later)));
        assert!(found == all((&table.x).into(), (&held_out.x).into()));
    }
}

/// As a dense table this would take 80 GB.
#[test]
fn a_million_columns_need_no_dense_table() {
    let (rows, columns, rng) = (20_000, 1_000_000, &mut Rng::with_seed(1));
    let labels: Vec<i32> = (0..rows).map(|_| rng.i32(0..2)).collect();
    let cells = |&label: &i32| [rng.usize(..columns - 2), columns - 1 - label as usize];
    let indices: Vec<usize> = labels.iter().flat_map(cells).collect();
    let (offsets, values): (Vec<usize>, _) = ((0..=2 * rows).step_by(2).collect(), vec![1.0f32; 2 * rows]);
    let x = Sparse::csr((rows, columns), &offsets, &indices, &values).unwrap();
    let data = Dataset::classification(&x, &labels);
    for params in [cart(), c45(), id3(0)] {
        let model = cdtree::fit(&data, &params).unwrap();
        assert_eq!((model.tree().node_count(), model.tree().split(0).unwrap().column), (3, columns - 2));
        assert_eq!(model.predict_labels(&x).unwrap(), labels);
    }
    assert_refused(cdtree::fit(&data, &Params { guide_rows: 1, ..cart() }), &["guide_rows", "sparse"]);
}

#[test]
fn bad_arrays_are_refused() {
    let csr = |offsets: &[i32], indices: &[i32]| Sparse::csr((2, 3), offsets, indices, &[1.0, 2.0]).map(drop);
    assert_refused(csr(&[0, 2], &[0, 1]), &["2 offsets for 2 rows"]);
    assert_refused(csr(&[0, 1, 2], &[0]), &["1 indices", "2 values"]);
    assert_refused(csr(&[0, 2, 1], &[0, 1]), &["offset 2", "is 1"]);
    assert_refused(csr(&[0, 1, 3], &[0, 1]), &["offset 2", "is 3"]);
    assert_refused(csr(&[-1, 1, 2], &[0, 1]), &["offset 0", "is -1"]);
    assert_refused(csr(&[0, 1, 2], &[0, 3]), &["row 1", "column 3", "3 columns"]);
    assert_refused(csr(&[0, 0, 2], &[-2, 0]), &["row 1", "column -2"]);
    assert_refused(Sparse::csc((2, 1), &[0, 1], &[2], &[1.0]), &["column 0", "row 2", "2 rows"]);
}

#[test]
fn bad_cells_are_refused_as_dense_ones_are() {
    let rng = &mut Rng::with_seed(1);
    for columns in [3, 200] {
        let x = Array2::from_shape_fn((40, columns), |(row, column)| f64::from(column == 1 && row % 2 == 1));
        let table = Table::new(x, Answers::Labels((0..40).map(|row| row % 2).collect()));
        let model = table.fit(&cart());
        for (column, cell) in (0..3).flat_map(|column| [(column, f64::NEG_INFINITY), (column, 0.5)]) {
            let mut table = table.clone().categorical(&[2]);
            table.x[[33, column]] = cell;
            let outcome = |x: Matrix| {
                let fit = Trainer::new(&cart()).schema(&table.schema()).fit(&table.dataset(&x)).map(drop);
                format!("{fit:?} {:?}", model.apply(x))
            };
            assert_eq!(with_sparse(&table, rng, outcome), outcome((&table.x).into()));
        }
    }
}
