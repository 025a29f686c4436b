//! What each way of pruning adds to a fit of 200,000 noisy rows by 20 columns: `cargo bench --bench pruning`.

use std::time::Instant;

use cdtree::ndarray::{Array2, s};
use cdtree::{Algorithm, Dataset, Params, Result, Trainer};

const ROWS: usize = 200_000;
const VALIDATION_ROWS: usize = 50_000;

/// The least milliseconds of a few runs.
fn time<T>(job: impl Fn() -> Result<T>) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        job()?;
        Ok(least.min(start.elapsed().as_secs_f64() * 1e3))
    })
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
    let fit = |params: &Params| time(|| cdtree::fit(&data, params));

    println!("| pruning | depth | unpruned fit (ms) | added (ms) |\n|---|---|--:|--:|");
    for (max_depth, depth) in [(Some(8), "8"), (None, "full")] {
        let cart = Params { max_depth, ..Params::default() };
        let c45 = Params { algorithm: Algorithm::C45, ..cart.clone() };
        let (plain_cart, plain_c45) = (fit(&cart)?, fit(&Params { confidence: None, ..c45.clone() })?);
        for (name, plain, pruned) in [
            ("pessimistic, with raising", plain_c45, fit(&c45)?),
            ("pessimistic, without", plain_c45, fit(&Params { subtree_raising: false, ..c45 })?),
            ("reduced error", plain_cart, time(|| Trainer::new(&cart).validation(validation).fit(&data))?),
            ("cost-complexity", plain_cart, fit(&Params { ccp_alpha: 1e-5, ..cart.clone() })?),
            ("the alpha path", plain_cart, time(|| Trainer::new(&cart).cost_complexity_path(&data))?),
        ] {
            println!("| {name} | {depth} | {plain:.0} | {:.0} |", pruned - plain);
        }
    }
    Ok(())
}
