//! Cross-validated scores beside those of four peers, as Markdown.
//!
//! `cargo bench --bench accuracy -- [--seed N] [--only c4.5|cart|auto] [--depth N] [--leaves N] [SET...]` reads the sets
//! and the peers' scores from `../shared/data`. A seed other than 0 deals the rows into other folds than the peers had.
//! The limits on depth and leaves hold for cdtree alone.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use cdtree::csv::{ColumnRef, Header, Options, Reader, Table, TargetKind, TargetValues};
use cdtree::ndarray::Axis;
use cdtree::{Algorithm, Params, Trainer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Record = HashMap<String, String>;

const FOLDS: u64 = 5;
const PEERS: [&str; 4] = ["weka", "rpart", "ydf", "sklearn"];
/// Each with the peer that it is held against; `None` is the best of them on each set.
const OURS: [(Algorithm, Option<&str>); 3] =
    [(Algorithm::C45, Some("weka")), (Algorithm::Cart, Some("sklearn")), (Algorithm::Auto, None)];
/// A score that trails its peer's by more points than this is listed.
const NOTABLE: f64 = 3.0;

#[derive(Clone, Copy)]
struct Score {
    percent: f64,
    leaves: f64,
}

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    if !folder.exists() {
        println!("skipped: {} does not exist", folder.display());
        return Ok(());
    }
    let (mut seed, mut only, mut names) = (0, None, Vec::new());
    let mut limits = Params::default();
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seed" => seed = arguments.next().ok_or("--seed needs a number")?.parse()?,
            "--depth" => limits.max_depth = Some(arguments.next().ok_or("--depth needs a number")?.parse()?),
            "--leaves" => {
                limits.max_leaf_nodes = Some(arguments.next().ok_or("--leaves needs a number")?.parse()?)
            }
            "--only" => {
                only = Some(arguments.next().ok_or("--only needs an algorithm")?.parse::<Algorithm>()?)
            }
            _ => names.push(argument),
        }
    }
    let (mut sets, peers) = (records(&folder.join("index.tsv"))?, records(&folder.join("accuracy.tsv"))?);
    if let Some(unknown) = names.iter().find(|&name| sets.iter().all(|set| set["name"] != *name)) {
        return Err(format!("there is no set named {unknown}").into());
    }
    sets.retain(|set| names.is_empty() || names.contains(&set["name"]));
    let start = Instant::now();
    for task in ["classification", "regression"] {
        let applies = |algorithm| task == "classification" || algorithm != Algorithm::C45;
        let ours = OURS.iter().filter(|ours| applies(ours.0) && only.is_none_or(|only| only == ours.0));
        let sets: Vec<_> = sets.iter().filter(|set| set["task"] == task).collect();
        if !sets.is_empty() {
            report(task, &sets, &ours.copied().collect::<Vec<_>>(), &peers, &folder, &limits, seed)?;
        }
    }
    println!("{:.0} s in all", start.elapsed().as_secs_f64());
    Ok(())
}

fn report(
    task: &str,
    sets: &[&Record],
    ours: &[(Algorithm, Option<&str>)],
    peers: &[Record],
    folder: &Path,
    limits: &Params,
    seed: u64,
) -> Result<()> {
    let learners: Vec<_> = ours.iter().map(|ours| ours.0.name()).chain(PEERS).collect();
    println!("| {task} | rows | {} |\n|---|{}", learners.join(" | "), "--:|".repeat(learners.len() + 1));
    let (mut table, mut trailing) = (Vec::new(), Vec::new());
    for set in sets {
        let name = &set["name"];
        let published =
            peers.iter().find(|record| record["name"] == *name).ok_or("a set has no peer scores")?;
        let mut theirs = Vec::new();
        for peer in PEERS {
            let (percent, leaves) = (published[peer].parse()?, published[&format!("{peer}_leaves")].parse()?);
            theirs.push(Score { percent, leaves });
        }
        let (data, mut scores) = (read(folder, set)?, Vec::new());
        for &(algorithm, rival) in ours {
            let score = cross_validate(&data, &Params { algorithm, ..limits.clone() }, seed)?;
            let rivals =
                PEERS.iter().zip(&theirs).filter(|&(&peer, _)| rival.is_none_or(|rival| rival == peer));
            let gap = rivals.map(|(_, theirs)| theirs.percent - score.percent).fold(0.0, f64::max);
            if gap > NOTABLE {
                let rival = rival.unwrap_or("the best peer");
                trailing.push(format!("- {} is {gap:.2} behind {rival} on {name}", algorithm.name()));
            }
            scores.push(score);
        }
        scores.extend(theirs);
        print_row(name, &set["rows"], &scores);
        table.push(scores);
    }
    let mean = |learner: usize| {
        let of = |value: fn(Score) -> f64| {
            table.iter().map(|row| value(row[learner])).sum::<f64>() / table.len() as f64
        };
        Score { percent: of(|score| score.percent), leaves: of(|score| score.leaves.ln()).exp() }
    };
    print_row("**mean**", "", &(0..learners.len()).map(mean).collect::<Vec<_>>());
    println!("\n{}\n", trailing.join("\n"));
    Ok(())
}

fn print_row(name: &str, rows: &str, scores: &[Score]) {
    let cell = |&Score { percent, leaves }| format!("{percent:.2} ({leaves:.0})");
    println!("| {name} | {rows} | {} |", scores.iter().map(cell).collect::<Vec<_>>().join(" | "));
}

fn records(path: &Path) -> Result<Vec<Record>> {
    let text = std::fs::read_to_string(path)?;
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let names = lines.next().ok_or("a table is empty")?;
    Ok(lines.map(|cells| names.clone().zip(cells).collect()).collect())
}

fn read(folder: &Path, set: &Record) -> Result<Table> {
    let indices = set["categorical"].split_terminator(',');
    let options = Options {
        header: Header::Present,
        target_kind: if set["task"] == "regression" { TargetKind::Numbers } else { TargetKind::Labels },
        categorical: indices.map(|index| Ok(ColumnRef::Index(index.parse()?))).collect::<Result<_>>()?,
        ..Options::default()
    };
    Ok(Reader::new(options).read(folder.join(&set["name"]).with_extension("csv"))?)
}

/// Accuracy or R² over all the held-out predictions together, and the mean number of leaves.
fn cross_validate(data: &Table, params: &Params, seed: u64) -> Result<Score> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut hash =
        |row: usize| if seed == 0 { (row as u32).wrapping_mul(2_654_435_761) } else { random.u32(..) };
    let folds: Vec<_> = (0..data.x.nrows()).map(|row| (u64::from(hash(row)) * FOLDS) >> 32).collect();
    let (mut predictions, mut leaves) = (vec![0.0; folds.len()], 0);
    for fold in 0..FOLDS {
        let weights: Vec<_> = folds.iter().map(|&own| f64::from(own != fold)).collect();
        let model = Trainer::new(params).schema(&data.schema).fit(&data.dataset()?.weighted(&weights))?;
        let held_out: Vec<_> = (0..folds.len()).filter(|&row| folds[row] == fold).collect();
        for (&row, node) in held_out.iter().zip(model.apply(&data.x.select(Axis(0), &held_out))?) {
            predictions[row] = model.node_prediction(node as usize);
        }
        leaves += model.tree().leaf_count();
    }
    let rows = predictions.len() as f64;
    let share = match &data.y {
        TargetValues::Labels(labels) => {
            labels.iter().zip(predictions).filter(|&(&label, given)| f64::from(label) == given).count() as f64
                / rows
        }
        TargetValues::Numbers(values) => {
            let mean = values.iter().sum::<f64>() / rows;
            let squares: f64 =
                values.iter().zip(predictions).map(|(value, given)| (value - given).powi(2)).sum();
            1.0 - squares / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        }
        TargetValues::None => return Err("the set has no target".into()),
    };
    Ok(Score { percent: 100.0 * share, leaves: leaves as f64 / FOLDS as f64 })
}
