//! What each way of pruning adds to a fit of 200,000 noisy rows by 20 columns: `cargo bench --bench pruning`.

use std::time::Instant;

use cdtree::ndarray::{Array2, s};
use cdtree::{Algorithm, Dataset, Params, Result, Trainer};

const ROWS: usize = 200_000;
const VALIDATION_ROWS: usize = 50_000;

/// The least milliseconds of each job, which take turns so that a busy machine slows both alike.
fn race(jobs: [&dyn Fn() -> Result<()>; 2]) -> Result<[f64; 2]> {
    let mut least = [f64::INFINITY; 2];
    for turn in 0..14 {
        let start = Instant::now();
        jobs[turn % 2]()?;
        least[turn % 2] = least[turn % 2].min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(least)
}

fn main() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(0);
    let x = Array2::from_shape_fn((ROWS + VALIDATION_ROWS, 20), |_| random.f32() + random.f32() - 1.0);
    let mut labels = Vec::new();
    for row in x.rows() {
        let signal = row.slice(s![..6]).sum() + 4.0 * (row[6] * row[7] - row[8] * row[9]);
        labels.push(i32::from((signal > 0.0) != (random.u8(0..40) == 0)));
    }
    let data = Dataset::classification(x.slice(s![..ROWS, ..]), &labels[..ROWS]);
    let validation = Dataset::classification(x.slice(s![ROWS.., ..]), &labels[ROWS..]);
    let fit = |params: &Params| cdtree::fit(&data, params).map(drop);

    println!("| pruning | depth | fit without it (ms) | fit with it (ms) |\n|---|---|--:|--:|");
    for (max_depth, depth) in [(Some(8), "8"), (None, "full")] {
        let cart = Params { max_depth, ..Params::default() };
        let c45 = Params { algorithm: Algorithm::C45, ..cart.clone() };
        let unpruned = Params { confidence: None, ..c45.clone() };
        let cases: [(_, _, &dyn Fn() -> Result<()>); 4] = [
            ("pessimistic, with raising", &unpruned, &|| fit(&c45)),
            ("reduced error", &cart, &|| Trainer::new(&cart).validation(validation).fit(&data).map(drop)),
            ("cost-complexity", &cart, &|| fit(&Params { ccp_alpha: 1e-5, ..cart.clone() })),
            ("the alpha path", &cart, &|| Trainer::new(&cart).cost_complexity_path(&data).map(drop)),
        ];
        for (name, plain, pruned) in cases {
            let [plain, pruned] = race([&|| fit(plain), pruned])?;
            println!("| {name} | {depth} | {plain:.0} | {pruned:.0} |");
        }
    }
    Ok(())
}
