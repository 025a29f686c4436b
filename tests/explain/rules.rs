//! The table of rules and the scores, against counts made row by row.

use cdtree::{Algorithm, Dataset, ExportFormat, Model, Params, Schema, Trainer};
use fastrand::Rng;

use crate::blueprint::{Ask, Blueprint, column, file, section};
use crate::conditions::{complete_where_training_was, holds};
use crate::{is_near, matrix, samples, trained};

#[test]
fn rules_count_and_score_the_rows_that_meet_them() {
    let mut rng = Rng::with_seed(2);
    for model in samples::models() {
        let (rows, classes) =
            (complete_where_training_was(&model, samples::probes(&model, 300)), model.classes());
        let labels: Vec<i32> =
            rows.iter().map(|_| *classes.get(rng.usize(..=classes.len())).unwrap_or(&77)).collect();
        let values: Vec<f64> = rows.iter().map(|_| rng.f64() * 5.0).collect();
        let weights: Vec<f64> = rows.iter().map(|_| rng.u8(..4).into()).collect();
        let x = matrix(&rows);
        let data = match model.is_classifier() {
            true => Dataset::classification(&x, &labels).weighted(&weights),
            false => Dataset::regression(&x, &values).weighted(&weights),
        };
        let present: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
        let mean = |rows: &[usize], of: &dyn Fn(usize) -> f64| {
            rows.iter().map(|&row| of(row)).sum::<f64>() / rows.len() as f64
        };
        let rules = model.explainer(0).rules_scored_on(&data).unwrap();
        for rule in &rules {
            let terms = rule.rule.split(" and ").filter(|&term| term != "always");
            let bare = |term: &'_ str| {
                term.strip_prefix('(').map_or(term, |rest| &rest[..rest.len() - 1]).to_owned()
            };
            let meets = |&row: &usize| terms.clone().all(|term| holds(&model, &bare(term), &rows[row]));
            let own: Vec<usize> = present.iter().copied().filter(meets).collect();
            let target = |row: usize| match model.is_classifier() {
                true => f64::from(f64::from(labels[row]) == rule.prediction),
                false => values[row],
            };
            let (own_mean, base) = (mean(&own, &target), mean(&present, &target));
            let error = mean(&own, &|row| (values[row] - rule.prediction).powi(2));
            let variance = mean(&present, &|row| (values[row] - base).powi(2));
            let score = if model.is_classifier() { own_mean } else { 1.0 - error / variance };
            assert_eq!(
                (rule.rows, rule.weight),
                (own.len(), own.iter().map(|&row| weights[row]).sum()),
                "{rule:?}"
            );
            assert!(is_near(rule.score, score) && is_near(rule.lift, own_mean / base), "{rule:?}");
        }
        assert_eq!(rules.iter().map(|rule| rule.rows).sum::<usize>(), present.len());
        let met = rules.iter().filter(|rule| rule.rows > 0);
        let total =
            met.map(|rule| rule.weight * rule.weighted_score).sum::<f64>() / weights.iter().sum::<f64>();
        assert!(is_near(total, model.score(&data).unwrap()));
        if let Ok(matrix) = model.confusion_matrix(&data) {
            assert!(is_near(matrix.counts.diag().sum() / matrix.counts.sum(), total));
            let strangers: f64 =
                present.iter().filter(|&&row| labels[row] == 77).map(|&row| weights[row]).sum();
            assert_eq!(matrix.counts.row(matrix.labels.binary_search(&77).unwrap()).sum(), strangers);
        }
    }
}

#[test]
fn the_nodes_know_what_the_training_rows_would_give() {
    let mut rng = Rng::with_seed(4);
    let x = trained::table(400, 9, &mut rng);
    let labels: Vec<i32> = x.column(2).iter().map(|&code| (code as i32 + rng.i32(0..2)) % 3).collect();
    let values: Vec<f64> = labels.iter().map(|&label| f64::from(label) + rng.f64()).collect();
    let weights: Vec<f64> = labels.iter().map(|_| 0.5 + rng.f64()).collect();
    let (schema, classes) =
        (Schema::with_categorical(4, &[2, 3]).unwrap(), Dataset::classification(&x, &labels));
    for (algorithm, data) in [
        (Algorithm::Id3, classes),
        (Algorithm::C45, classes.weighted(&weights)),
        (Algorithm::Cart, classes.weighted(&weights)),
        (Algorithm::Cart, Dataset::regression(&x, &values)),
    ] {
        let params = Params { algorithm, shrinkage: 3.0, ..Params::default() };
        let model = Trainer::new(&params).schema(&schema).fit(&data).unwrap();
        let (kept, counted) = (model.rules().unwrap(), model.explainer(0).rules_scored_on(&data).unwrap());
        assert_eq!(kept.len(), counted.len());
        for (a, b) in kept.iter().zip(&counted) {
            assert_eq!((a.node, &a.rule, a.rows), (b.node, &b.rule, b.rows));
            let pairs = [
                (a.score, b.score),
                (a.lift, b.lift),
                (a.weight, b.weight),
                (a.weighted_score, b.weighted_score),
            ];
            assert!(pairs.iter().all(|&(a, b)| is_near(a, b)), "{a:?} and {b:?}");
        }
    }
}

#[test]
fn only_a_column_that_had_gaps_says_or_missing() {
    let mut plan = Blueprint::new(vec![column("whole", &[]), column("gappy", &[])], &[0, 1]);
    plan.split(0, 0, Ask::Threshold(1.0), 0);
    plan.split(2, 1, Ask::Threshold(2.0), 1);
    let mut sections = plan.filled(|leaf| vec![(leaf % 2) as f64]).sections();
    let unknown = Model::from_bytes(&file(&sections)).unwrap();
    sections.push(section("observed", |out| _ = out.count(2).byte(0).byte(1)));
    let known = Model::from_bytes(&file(&sections)).unwrap();
    for (model, shows_whole) in [(unknown, true), (known, false)] {
        let table = model.rules().unwrap().into_iter().map(|rule| rule.rule + "\n").collect();
        for text in
            [table, model.export(ExportFormat::Text).unwrap(), model.export(ExportFormat::Rules).unwrap()]
        {
            assert_eq!(text.contains("whole <= 1 (or missing)"), shows_whole, "{text}");
            assert!(text.contains("gappy > 2 (or missing)"), "{text}");
        }
    }
}

#[test]
fn a_rule_lists_the_shorter_side_of_a_subset() {
    for (unseen, expected) in [
        (0, ["c not in {e, f} (or missing)", "c in {e, f}"]),
        (1, ["c not in {e, f} (nor unseen) (or missing)", "c in {e, f} (or unseen)"]),
    ] {
        let mut plan = Blueprint::new(vec![column("c", &["a", "b", "g", "d", "e", "f"])], &[]);
        plan.split(0, 0, Ask::Subsets(vec![0, 1, 2, 3], vec![4, 5], unseen), 0);
        let rules = plan.filled(|leaf| vec![leaf as f64]).model().rules().unwrap();
        assert_eq!([&rules[0].rule, &rules[1].rule], expected);
    }
}
