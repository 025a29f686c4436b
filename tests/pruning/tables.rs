//! Seeded tables with a noisy signal.

use cdtree::ndarray::{Array2, Axis};
use cdtree::{Dataset, Model, Params, Schema, Trainer};

pub struct Table {
    pub x: Array2<f64>,
    /// Empty for regression.
    pub labels: Vec<i32>,
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
    pub schema: Schema,
}

impl Table {
    /// Column 3 is categorical. Odd seeds have missing values, and every third has weights. No `classes` means
    /// regression.
    pub fn random(seed: u64, rows: usize, classes: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut x = Array2::from_shape_fn((rows, 5), |(_, column)| match column {
            2 | 3 => f64::from(random.u8(0..4)),
            _ => random.f64(),
        });
        let mut targets = Vec::new();
        for row in x.rows() {
            let signal = 2.0 * row[0] + row[1] * row[2] + f64::from(row[3] == 1.0) + random.f64();
            targets.push(if classes > 0 { signal.floor() % classes as f64 } else { signal });
        }
        x.mapv_inplace(|cell| if seed % 2 == 1 && random.u8(0..20) == 0 { f64::NAN } else { cell });
        let weights = (0..rows).map(|_| if seed % 3 == 2 { 0.3 + 2.0 * random.f64() } else { 1.0 }).collect();
        let labels = targets.iter().filter(|_| classes > 0).map(|&class| class as i32).collect();
        Self { x, labels, targets, weights, schema: Schema::with_categorical(5, &[3]).unwrap() }
    }

    pub fn rows(&self) -> Vec<usize> {
        (0..self.x.nrows()).collect()
    }

    pub fn shuffled(&self) -> Self {
        let mut order = self.rows();
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        Self {
            x: self.x.select(Axis(0), &order),
            labels: order.iter().filter_map(|&row| self.labels.get(row).copied()).collect(),
            targets: order.iter().map(|&row| self.targets[row]).collect(),
            weights: order.iter().map(|&row| self.weights[row]).collect(),
            schema: self.schema.clone(),
        }
    }

    pub fn dataset(&self) -> Dataset<'_> {
        let data = if self.labels.is_empty() {
            Dataset::regression(&self.x, &self.targets)
        } else {
            Dataset::classification(&self.x, &self.labels)
        };
        data.weighted(&self.weights)
    }

    pub fn trainer<'a>(&'a self, params: &'a Params) -> Trainer<'a, 'a> {
        Trainer::new(params).schema(&self.schema)
    }

    pub fn fit(&self, params: &Params) -> Model {
        self.trainer(params).fit(&self.dataset()).unwrap()
    }

    pub fn weight(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weights[row]).sum()
    }

    /// The weight of the wrong rows, or the squared error.
    pub fn loss(&self, rows: &[usize], prediction: f64) -> f64 {
        let miss = |target: f64| match self.labels.is_empty() {
            true => (target - prediction).powi(2),
            false => f64::from(target != prediction),
        };
        rows.iter().map(|&row| self.weights[row] * miss(self.targets[row])).sum()
    }

    /// Accuracy or R².
    pub fn score(&self, model: &Model) -> f64 {
        let (rows, ends) = (self.rows(), model.apply(&self.x).unwrap());
        let loss = |&row: &usize| self.loss(&[row], model.node_prediction(ends[row] as usize));
        let baseline =
            if self.labels.is_empty() { self.loss(&rows, self.mean(&rows)) } else { self.weight(&rows) };
        1.0 - rows.iter().map(loss).sum::<f64>() / baseline
    }

    pub fn mean(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weights[row] * self.targets[row]).sum::<f64>() / self.weight(rows)
    }
}
