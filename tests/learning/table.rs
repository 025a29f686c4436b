//! An owned table, and short ways to fit it and read the tree.

use cdtree::ndarray::{Array2, Axis};
use cdtree::{Algorithm, Criterion, Dataset, Matrix, Model, Params, Result, Schema, Test, Trainer};

#[derive(Clone, Debug)]
pub enum Answers {
    Labels(Vec<i32>),
    Values(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Table {
    pub x: Array2<f64>,
    pub y: Answers,
    pub weights: Option<Vec<f64>>,
    pub categorical: Vec<usize>,
    /// Whether the cells are passed as `f32`, which must then hold them exactly.
    pub single: bool,
}

impl Table {
    pub fn new(x: Array2<f64>, y: Answers) -> Self {
        Self { x, y, weights: None, categorical: Vec::new(), single: false }
    }

    pub fn labelled(x: &[f64], labels: &[i32]) -> Self {
        Self::new(matrix(x, labels.len()), Answers::Labels(labels.to_vec()))
    }

    pub fn valued(x: &[f64], values: &[f64]) -> Self {
        Self::new(matrix(x, values.len()), Answers::Values(values.to_vec()))
    }

    pub fn weighted(self, weights: &[f64]) -> Self {
        Self { weights: Some(weights.to_vec()), ..self }
    }

    pub fn categorical(self, columns: &[usize]) -> Self {
        Self { categorical: columns.to_vec(), ..self }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(items: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| items[row]).collect()
        }
        let y = match &self.y {
            Answers::Labels(labels) => Answers::Labels(pick(labels, rows)),
            Answers::Values(values) => Answers::Values(pick(values, rows)),
        };
        let weights = self.weights.as_ref().map(|weights| pick(weights, rows));
        Self { x: self.x.select(Axis(0), rows), y, weights, categorical: self.categorical.clone(), ..*self }
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The rows of weight above 0.
    pub fn present_rows(&self) -> Vec<usize> {
        (0..self.x.nrows()).filter(|&row| self.weight(row) > 0.0).collect()
    }

    /// The weight that counts as one row.
    pub fn row_weight(&self) -> f64 {
        let rows = self.present_rows();
        (rows.iter().map(|&row| self.weight(row)).sum::<f64>() / rows.len() as f64).min(1.0)
    }

    /// Accuracy or R², without weights.
    pub fn score(&self, model: &Model) -> f64 {
        let given =
            model.apply(&self.x).unwrap().into_iter().map(|node| model.node_prediction(node as usize));
        let rows = self.x.nrows() as f64;
        match &self.y {
            Answers::Labels(labels) => {
                given.zip(labels).filter(|&(a, &b)| a == f64::from(b)).count() as f64 / rows
            }
            Answers::Values(values) => {
                let mean = values.iter().sum::<f64>() / rows;
                let squares: f64 = given.zip(values).map(|(given, value)| (given - value).powi(2)).sum();
                1.0 - squares / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
            }
        }
    }

    /// Empty for regression.
    pub fn labels(&self) -> &[i32] {
        match &self.y {
            Answers::Labels(labels) => labels,
            Answers::Values(_) => &[],
        }
    }

    pub fn schema(&self) -> Schema {
        Schema::with_categorical(self.x.ncols(), &self.categorical).unwrap()
    }

    /// This table's answers and weights, with `x` for its cells.
    pub fn dataset<'a>(&'a self, x: &'a Matrix) -> Dataset<'a> {
        let x = *x;
        let data = match &self.y {
            Answers::Labels(labels) => Dataset::classification(x, labels),
            Answers::Values(values) => Dataset::regression(x, values),
        };
        self.weights.as_ref().map_or(data, |weights| data.weighted(weights))
    }

    pub fn train<T>(&self, params: &Params, job: impl FnOnce(Trainer, &Dataset) -> T) -> T {
        let (schema, narrow) = (self.schema(), self.x.mapv(|cell| cell as f32));
        let x = if self.single { Matrix::from(&narrow) } else { Matrix::from(&self.x) };
        job(Trainer::new(params).schema(&schema), &self.dataset(&x))
    }

    pub fn try_fit(&self, params: &Params) -> Result<Model> {
        self.train(params, |trainer, data| trainer.fit(data))
    }

    pub fn fit(&self, params: &Params) -> Model {
        self.try_fit(params).unwrap()
    }

    pub fn cuts(&self, params: &Params) -> Vec<Vec<f64>> {
        self.train(params, |trainer, data| trainer.cuts(data)).unwrap()
    }
}

/// Row-major `cells` in this many rows.
pub fn matrix(cells: &[f64], rows: usize) -> Array2<f64> {
    Array2::from_shape_vec((rows, cells.len() / rows), cells.to_vec()).unwrap()
}

pub fn cart() -> Params {
    Params::default()
}

pub fn cart_by_entropy() -> Params {
    Params { criterion: Some(Criterion::Entropy), ..cart() }
}

pub fn id3(max_bin: usize) -> Params {
    Params { algorithm: Algorithm::Id3, max_bin, ..cart() }
}

pub fn c45() -> Params {
    Params { algorithm: Algorithm::C45, ..cart() }
}

pub fn auto() -> Params {
    Params { algorithm: Algorithm::Auto, ..cart() }
}

pub fn unpruned_c45() -> Params {
    Params { algorithm: Algorithm::C45, confidence: None, ..cart() }
}

/// The column and threshold at the root.
#[track_caller]
pub fn root_threshold(model: &Model) -> (usize, f64) {
    let split = model.tree().split(0).expect("the root is a leaf");
    let Test::Threshold(threshold) = split.test else { panic!("the root has {split:?}") };
    (split.column, threshold)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

/// Checks that `result` is an error whose message has all the `words`.
#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("no error; expected one with {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error:?} lacks one of {words:?}");
}
