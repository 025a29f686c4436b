//! Times saving, loading and each export on trees of two sizes, to show that the cost for each node is level.

use std::time::Instant;

use cdtree::ndarray::Array2;
use cdtree::{Dataset, Error, ExportFormat, Model, Params, Result};

fn main() -> Result<()> {
    for rows in [50_000, 500_000] {
        let mut rng = fastrand::Rng::with_seed(1);
        let x = Array2::from_shape_simple_fn((rows, 4), || rng.f64());
        let y: Vec<f64> = x.rows().into_iter().map(|row| row.sum()).collect();
        let model = cdtree::fit(&Dataset::regression(&x, &y), &Params::default())?;
        let (nodes, bytes) = (model.tree().node_count(), model.to_bytes()?);
        println!("{nodes} nodes");
        let time = |name: &str, work: &dyn Fn() -> Result<usize>| -> Result<()> {
            let start = Instant::now();
            let size = match work() {
                Err(Error::Limit(why)) => {
                    println!("  {name:10} refused: {why}");
                    return Ok(());
                }
                size => size?,
            };
            println!("  {name:10} {:7.3} s {:7.1} MB", start.elapsed().as_secs_f64(), size as f64 / 1e6);
            Ok(())
        };
        time("to_bytes", &|| Ok(model.to_bytes()?.len()))?;
        time("from_bytes", &|| Model::from_bytes(&bytes).map(|_| bytes.len()))?;
        for format in ExportFormat::ALL {
            time(format.name(), &|| Ok(model.export(format)?.len()))?;
        }
        time("onnx", &|| Ok(model.to_onnx(&Default::default())?.len()))?;
    }
    Ok(())
}
