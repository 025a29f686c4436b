//! The trees to export, and rows that probe them.

use cdtree::{ColumnKind, Model, Test};
use fastrand::Rng;

use crate::blueprint::{Ask, Blueprint, column, every_test};
use crate::trained;

/// Trained trees, and random ones that combine tests as training seldom does.
pub fn models() -> Vec<Model> {
    let mut models = trained::models();
    models.push(trained::on_one_column(&[3.0], &[4]));
    models.push(trained::on_one_column(
        &[-f64::MAX, -1e-300, 5e-324, 0.3, 0.1 + 0.2, 1e22],
        &[0, 1, 2, 3, 4, 5],
    ));
    models.extend([true, false].map(|classify| every_test(classify).model()));
    models.extend((0..20).map(|seed| random_tree(&mut Rng::with_seed(seed))));
    models
}

fn random_tree(rng: &mut Rng) -> Model {
    let columns = vec![column("a", &[]), column("b", &["p", "q", "r"]), column("", &[])];
    let mut plan = Blueprint::new(columns, if rng.bool() { &[3, 4, 5] } else { &[] });
    for node in 0..30 {
        let mut codes = rng.choose_multiple(-1..8, 6);
        rng.shuffle(&mut codes);
        let rising = |codes: &[i32]| (-1..8).filter(|code| codes.contains(code)).collect::<Vec<_>>();
        let cuts: Vec<f64> = rising(&codes).into_iter().map(|code| f64::from(code) / 3.0).collect();
        let (column, ask) = match rng.u8(..5) {
            0 => (2 * rng.usize(..2), Ask::Threshold(cuts[rng.usize(..6)])),
            1 => (rng.usize(..3), Ask::Present),
            2 => (0, Ask::Intervals(vec![[cuts[0], cuts[1]], [cuts[1], cuts[3]], [cuts[4], cuts[5]]])),
            3 => (1, Ask::Categories(rising(&codes[..3]))),
            _ => (1, Ask::Subsets(rising(&codes[..2]), rising(&codes[2..5]), rng.u8(..2))),
        };
        let missing = if matches!(ask, Ask::Present) { 1 } else { rng.usize(..ask.branches()) };
        plan.split(node, column, ask, missing);
    }
    plan.filled(|leaf| vec![(leaf % 3) as f64]).model()
}

pub const PIPE: &str = r#"pipe 3" <A&B>\"#;

pub fn awkward_names() -> Model {
    let categories = ["a, b", r"\N &amp;", "nul\0", "??/", "\u{202e}"];
    let mut plan =
        Blueprint::new(vec![column(PIPE, &[]), column("*/", &categories), column("纹理", &[])], &[0, 1]);
    plan.schema.target = "/* ??/".into();
    plan.schema.class_names = vec!["two\nlines".into(), "好瓜\\".into()];
    plan.split(0, 0, Ask::Threshold(1.5), 1);
    plan.split(2, 1, Ask::Subsets(vec![0, 1], vec![2, 3], 1), 1);
    plan.split(3, 2, Ask::Present, 1);
    plan.split(4, 1, Ask::Categories(vec![2, 3, 4]), 0);
    plan.filled(|leaf| vec![((leaf + 1) % 2) as f64]).model()
}

/// Rows of missing values, unseen categories, and the tree's own bounds and codes with their neighbours.
pub fn probes(model: &Model, count: usize) -> Vec<Vec<f64>> {
    let columns = &model.schema().columns;
    let mut values = vec![vec![-0.0, 0.5, 99.0, -1e300]; columns.len()];
    for split in (0..model.tree().node_count()).filter_map(|node| model.tree().split(node)) {
        let operands = match split.test {
            Test::Threshold(threshold) => vec![threshold],
            Test::Present => vec![],
            Test::Intervals(intervals) => intervals.concat(),
            Test::Categories(codes) => codes.to_vec(),
            Test::Subsets { left, right, .. } => [left, right].concat(),
        };
        values[split.column].extend(&operands);
        if columns[split.column].kind == ColumnKind::Numeric {
            values[split.column].extend(operands.iter().flat_map(|x| [x.next_down(), x.next_up()]));
        }
    }
    values.iter_mut().for_each(|values| values.retain(|x| x.is_finite()));
    let mut rng = Rng::with_seed(3);
    let mut draw =
        |values: &Vec<f64>| if rng.u8(..8) == 0 { f64::NAN } else { values[rng.usize(..values.len())] };
    (0..count).map(|_| values.iter().map(&mut draw).collect()).collect()
}
