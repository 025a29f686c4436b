//! What each option costs beside a plain CART fit, how time and memory grow, and how near memory bandwidth they are.

use std::hint::black_box;
use std::time::Instant;

use cdtree::ndarray::{Array2, Axis};
use cdtree::{Algorithm, Criterion, Dataset, InstructionSet, Matrix, MaxFeatures, Model, Params, Trainer};

const COLUMNS: usize = 20;

/// Eight clusters of two classes in half of the columns, with one label in 20 drawn at random.
fn table(rows: usize) -> (Array2<f32>, Vec<i32>) {
    let mut random = fastrand::Rng::with_seed(7);
    let centres =
        Array2::from_shape_fn(
            (8, COLUMNS),
            |(_, column)| if column % 2 == 0 { f32::from(random.bool()) } else { 0.0 },
        );
    let (mut x, mut y) = (Array2::zeros((rows, COLUMNS)), Vec::with_capacity(rows));
    for mut row in x.rows_mut() {
        let cluster = random.usize(..8);
        row.zip_mut_with(&centres.row(cluster), |cell, centre| {
            *cell = centre + random.f32() + random.f32() + random.f32()
        });
        y.push(if random.u8(..20) == 0 { random.i32(0..2) } else { cluster as i32 % 2 });
    }
    (x, y)
}

/// The least seconds of at least three calls, made for about a second, and the last result.
fn fastest<T>(mut call: impl FnMut() -> T) -> (f64, T) {
    let (begun, mut least, mut calls) = (Instant::now(), f64::MAX, 0);
    loop {
        let start = Instant::now();
        let result = black_box(call());
        (least, calls) = (least.min(start.elapsed().as_secs_f64()), calls + 1);
        if calls >= 3 && begun.elapsed().as_secs() >= 1 {
            return (least, result);
        }
    }
}

/// Nanoseconds a row.
fn predict_time(model: &Model, x: Matrix, threads: usize) -> f64 {
    let mut labels = vec![0; x.rows()];
    fastest(|| model.predictor(threads).labels(x, &mut labels).unwrap()).0 * 1e9 / x.rows() as f64
}

fn at_depth(depth: usize) -> Params {
    Params { max_depth: Some(depth), ..Params::default() }
}

fn options() {
    let (x, y) = table(200_000);
    let mut random = fastrand::Rng::with_seed(8);
    let doubles = x.mapv(|cell| f64::from(cell) + random.f64() * 1e-8);
    let gapped = x.mapv(|cell| if random.u8(..10) == 0 { f32::NAN } else { cell });
    let by_columns = x.t().as_standard_layout().into_owned().reversed_axes();
    let weights: Vec<f64> = y.iter().map(|_| 0.5 + random.f64()).collect();
    let on = |x| Dataset::classification(x, &y[..]);
    let (plain, cart) = (on(Matrix::from(&x)), Params::default);
    let c45 = |confidence| Params { algorithm: Algorithm::C45, confidence, ..cart() };
    let best = InstructionSet::new();
    let mut cases = vec![
        ("plain CART", plain, cart(), 0, best),
        ("weights", plain.weighted(&weights[..]), cart(), 0, best),
        ("doubles", on((&doubles).into()), cart(), 0, best),
        ("10% missing", on((&gapped).into()), cart(), 0, best),
        ("column-major", on((&by_columns).into()), cart(), 0, best),
        ("entropy", plain, Params { criterion: Some(Criterion::Entropy), ..cart() }, 0, best),
        ("`max_features` sqrt", plain, Params { max_features: MaxFeatures::Sqrt, ..cart() }, 0, best),
        ("`ccp_alpha` 0.00001", plain, Params { ccp_alpha: 1e-5, ..cart() }, 0, best),
        ("C4.5, unpruned", plain, c45(None), 0, best),
        ("C4.5", plain, c45(Some(0.25)), 0, best),
        ("ID3, MDL", plain, Params { algorithm: Algorithm::Id3, ..cart() }, 0, best),
        ("ID3, `max_bin` 3", plain, Params { algorithm: Algorithm::Id3, max_bin: 3, ..cart() }, 0, best),
        ("one thread", plain, cart(), 1, best),
    ];
    #[cfg(target_arch = "x86_64")]
    cases.extend(
        best.as_avx2().map(|avx2| ("AVX2 alone (fit)", plain, cart(), 0, InstructionSet::Avx2(avx2))),
    );
    println!(
        "| Variation | Depth 8: ms | ratio | leaves | ns a row | Depth 64: ms | ratio | leaves | ns a row |\n|---|{}",
        "--:|".repeat(8)
    );
    let mut baselines = [None; 2];
    for (name, data, params, threads, level) in cases {
        print!("| {name} |");
        for (depth, baseline) in [8, 64].into_iter().zip(&mut baselines) {
            let params = Params { max_depth: Some(depth), ..params.clone() };
            let (seconds, model) =
                fastest(|| Trainer::new(&params).threads(threads).instruction_set(level).fit(&data).unwrap());
            let (ratio, leaves) = (seconds / *baseline.get_or_insert(seconds), model.tree().leaf_count());
            print!(
                " {:.1} | {ratio:.2} | {leaves} | {:.1} |",
                seconds * 1e3,
                predict_time(&model, data.x, threads)
            );
        }
        println!();
    }
    let model = cdtree::fit(&plain, &at_depth(8)).unwrap();
    let mut shares = vec![0.0; 2 * y.len()];
    let seconds = fastest(|| model.predictor(0).probabilities(plain.x, &mut shares).unwrap()).0;
    println!("\nProbabilities at depth 8: {:.1} ns a row.\n", seconds * 1e9 / y.len() as f64);
}

/// A field of Linux's `/proc/self/status`, in bytes.
fn status(field: &str) -> Option<f64> {
    let text = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        1024.0
            * text
                .lines()
                .find_map(|line| line.strip_prefix(field))?
                .split_whitespace()
                .next()?
                .parse::<f64>()
                .ok()?,
    )
}

/// The peak memory that `call` adds, where the system tells.
fn added_memory<T>(call: impl FnOnce() -> T) -> Option<f64> {
    // This resets the recorded peak.
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    let before = status("VmRSS:")?;
    black_box(call());
    Some(status("VmHWM:")? - before)
}

/// The seconds that every core together takes to read `x` once.
fn read_time(x: &Array2<f32>) -> f64 {
    let share = x.nrows().div_ceil(std::thread::available_parallelism().unwrap().get());
    let read = |cells: &[f32]| black_box(cells.iter().fold(0, |any, cell| any | cell.to_bits()));
    fastest(|| {
        std::thread::scope(|scope| {
            for part in x.axis_chunks_iter(Axis(0), share) {
                scope.spawn(move || part.as_slice().map(read));
            }
        });
    })
    .0
}

fn sizes() {
    println!(
        "| Rows | Depth | Fit, ms | Growth | Peak memory / input | Read, GB/s | Fit / one read | Predict / one read |\n|{}",
        "--:|".repeat(8)
    );
    let mut earlier = [None; 2];
    for rows in [10_000, 100_000, 1_000_000, 10_000_000] {
        let (x, y) = table(rows);
        let (data, bytes, read) = (Dataset::classification(&x, &y[..]), (4 * x.len()) as f64, read_time(&x));
        for (depth, earlier) in [8, 64].into_iter().zip(&mut earlier) {
            let fit = || cdtree::fit(&data, &at_depth(depth)).unwrap();
            // A small fit reuses memory that the process already has.
            let memory = added_memory(fit)
                .filter(|_| rows >= 1_000_000)
                .map_or(String::new(), |added| format!("{:.2}", added / bytes));
            let (seconds, model) = fastest(fit);
            let growth = earlier
                .replace(seconds)
                .map_or(String::new(), |earlier| format!("{:.1}x", seconds / earlier));
            let predict = predict_time(&model, data.x, 0) * rows as f64 * 1e-9;
            println!(
                "| {rows} | {depth} | {:.1} | {growth} | {memory} | {:.0} | {:.0} | {:.1} |",
                seconds * 1e3,
                bytes / read / 1e9,
                seconds / read,
                predict / read
            );
        }
    }
}

fn main() {
    options();
    sizes();
}
