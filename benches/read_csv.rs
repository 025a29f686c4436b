//! Reads the CSV file named on the command line, and prints the seconds that took. `read_csv.py` runs it.

use std::time::Instant;

fn main() -> cdtree::Result<()> {
    let Some(path) = std::env::args_os().skip(1).find(|argument| argument != "--bench") else {
        println!("run `python benches/read_csv.py`");
        return Ok(());
    };
    let start = Instant::now();
    let table = cdtree::csv::Reader::default().read(path)?;
    println!("{} {}", start.elapsed().as_secs_f64(), table.x.nrows());
    Ok(())
}
