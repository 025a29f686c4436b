//! Arguments for C calls, drawn from a fuzzer's bytes: mostly sound, so that calls get deep, and now and then not.

use std::ffi::{CStr, c_char};
use std::ptr;

use arbitrary::Unstructured;
use cdtree::ffi::{cdtree_dataset, cdtree_matrix};

pub const ALGORITHMS: &[&CStr] = &[c"CART", c"ID3", c"C4.5", c"auto"];
pub const FORMATS: &[&CStr] = &[c"text", c"rules", c"dot", c"json", c"c"];
pub const NAMES: &[&CStr] = &[c"a", c"b", c"", c"*/ \"<&\\", c"two\nlines", c"纹理"];
pub const INTEGER_SETTINGS: &[&CStr] = &[
    c"max_depth",
    c"max_leaf_nodes",
    c"min_samples_split",
    c"min_samples_leaf",
    c"max_features",
    c"guide_rows",
    c"lookahead",
    c"seed",
    c"max_bin",
    c"subtree_raising",
    c"fold_leaves",
    c"threads",
];
pub const REAL_SETTINGS: &[&CStr] = &[
    c"min_weight_fraction_leaf",
    c"min_impurity_decrease",
    c"min_info_gain",
    c"max_features",
    c"ccp_alpha",
    c"confidence",
    c"shrinkage",
];
pub const WORD_SETTINGS: &[(&CStr, &[&CStr])] = &[
    (c"algorithm", ALGORITHMS),
    (c"algorithm", ALGORITHMS),
    (c"criterion", &[c"default", c"gini", c"entropy", c"squared_error"]),
    (c"max_features", &[c"all", c"sqrt", c"log2"]),
    (c"discretiser", &[c"bisection", c"optimal", c"kmeans"]),
    (c"class_weight", &[c"uniform", c"balanced"]),
];
const EXTREMES: &[f64] =
    &[0.0, -0.0, -1.0, 5e-324, 1e-300, 1e-40, 1e90, -1e90, 3e9, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];

pub struct Input<'a>(pub Unstructured<'a>);

impl Input<'_> {
    pub fn below(&mut self, end: usize) -> usize {
        self.0.choose_index(end).unwrap_or(0)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn rarely<T: Copy>(&mut self, odd: &[T], usual: impl FnOnce(&mut Self) -> T) -> T {
        if self.below(32) == 31 { self.pick(odd) } else { usual(self) }
    }

    pub fn near(&mut self, right: usize) -> usize {
        self.rarely(&[0, right.saturating_sub(1), right + 1], |_| right)
    }

    pub fn columns(&mut self) -> usize {
        self.rarely(&[0, 1, 2, 4], |_| 3)
    }

    pub fn int(&mut self) -> i64 {
        self.rarely(&[-1, i64::MIN, i64::MAX, i32::MAX.into(), 1 << 32], |input| input.below(8) as i64)
    }

    pub fn label(&mut self) -> i32 {
        self.rarely(&[i32::MIN, i32::MAX, -1, 256], |input| input.below(4) as i32)
    }

    pub fn share(&mut self) -> f64 {
        self.rarely(EXTREMES, |input| input.pick(&[0.0, 0.001, 0.05, 0.25, 0.5, 1.0]))
    }

    pub fn weight(&mut self) -> f64 {
        self.rarely(EXTREMES, |input| input.pick(&[1.0, 1.0, 0.0, 0.1, 2.0, 1e9]))
    }

    pub fn text(&mut self, known: &[&'static CStr]) -> *const c_char {
        self.rarely(&[ptr::null(), c"\xff".as_ptr(), c"unknown".as_ptr()], |input| input.pick(known).as_ptr())
    }

    pub fn names(&mut self) -> Vec<*const c_char> {
        (0..self.pick(&[0, 0, 3, 4])).map(|_| self.text(NAMES)).collect()
    }
}

pub struct Table {
    pub rows: usize,
    pub columns: usize,
    pub doubles: Vec<f64>,
    pub floats: Vec<f32>,
    pub labels: Vec<i32>,
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Table {
    pub fn new(input: &mut Input) -> Self {
        let (rows, columns) = (input.pick(&[12, 1, 2, 5, 17, 40, 70, 300, 0]), input.columns());
        // A large table repeats a short run of draws, so that it takes few bytes.
        let period = input.pick(&[7, 1, 13, 22]);
        let cell = |input: &mut Input| match input.below(16) {
            15 => f64::NAN,
            code => input.rarely(EXTREMES, |_| code as f64),
        };
        let doubles = cycled(input, rows * columns, period * 2 + 3, cell);
        Self {
            rows,
            columns,
            floats: doubles.iter().map(|&cell| cell as f32).collect(),
            doubles,
            labels: cycled(input, rows, period, Input::label),
            values: cycled(input, rows, period, Input::share),
            weights: cycled(input, rows, 5, Input::weight),
        }
    }

    /// Row-major, column-major, backwards, or one row repeated.
    pub fn matrix(&self, input: &mut Input) -> cdtree_matrix {
        let (rows, cols) = (self.rows as isize, self.columns as isize);
        let last = self.doubles.len().saturating_sub(1);
        let (start, row_stride, col_stride) =
            input.pick(&[(0, cols, 1), (0, 1, rows), (last, -cols, -1), (0, 0, 1)]);
        let (floats, doubles) = (self.floats[start..].as_ptr().cast(), self.doubles[start..].as_ptr().cast());
        let (data, cell_type) =
            input.rarely(&[(ptr::null(), 0), (floats, 2)], |input| input.pick(&[(floats, 0), (doubles, 1)]));
        let cols = if self.rows < 2 { self.columns } else { input.rarely(&[usize::MAX], |_| self.columns) };
        cdtree_matrix { data, cell_type, rows: self.rows, cols, row_stride, col_stride }
    }

    pub fn dataset(&self, input: &mut Input, classify: bool) -> cdtree_dataset {
        let (has_labels, has_values) =
            input.rarely(&[(true, true), (false, false)], |_| (classify, !classify));
        let weight_count = input.pick(&[0, self.rows]);
        cdtree_dataset {
            x: self.matrix(input),
            labels: if has_labels { self.labels.as_ptr() } else { ptr::null() },
            values: if has_values { self.values.as_ptr() } else { ptr::null() },
            y_count: input.near(self.rows).min(self.rows),
            weights: if weight_count > 0 { self.weights.as_ptr() } else { ptr::null() },
            weight_count,
        }
    }
}

fn cycled<'a, T: Copy>(
    input: &mut Input<'a>,
    len: usize,
    period: usize,
    draw: impl Fn(&mut Input<'a>) -> T,
) -> Vec<T> {
    let run: Vec<T> = (0..period.min(len)).map(|_| draw(input)).collect();
    (0..len).map(|index| run[index % period]).collect()
}
