//! The pruning table and cross-validation, against a fit for each alpha and fold.

use cdtree::{Algorithm, Dataset, Error, Model, Params, Schema, Trainer};
use fastrand::Rng;

use crate::{is_near, trained};

const ROWS: usize = 180;

fn sorted(mut scores: Vec<f64>) -> Vec<f64> {
    scores.sort_by(f64::total_cmp);
    scores
}

#[test]
fn every_figure_is_that_of_refits() {
    let mut rng = Rng::with_seed(6);
    let x = trained::table(ROWS, 6, &mut rng);
    let signal = |row: usize| f64::from(x[[row, 0]] > 4.0) + f64::from(x[[row, 2]] % 2.0 == 0.0);
    let values: Vec<f64> = (0..ROWS).map(|row| signal(row) + 1.5 * rng.f64()).collect();
    let labels: Vec<i32> = values.iter().map(|&value| value as i32).collect();
    let weights: Vec<f64> = (0..ROWS).map(|_| rng.u8(..4).into()).collect();
    // With as many groups as folds, each group is a fold.
    let groups: Vec<i64> = (0..ROWS).map(|_| rng.i64(0..3)).collect();
    let (schema, classes) =
        (Schema::with_categorical(4, &[2, 3]).unwrap(), Dataset::classification(&x, &labels));
    for (algorithm, shrinkage, data) in [
        (Algorithm::Cart, 0.0, classes),
        (Algorithm::Id3, 0.0, classes),
        (Algorithm::C45, 4.0, classes),
        (Algorithm::Cart, 2.0, Dataset::regression(&x, &values)),
    ] {
        let (params, all) =
            (Params { algorithm, shrinkage, max_bin: 3, ..Params::default() }, data.weighted(&weights));
        let fit = |ccp_alpha, weights: &[f64]| -> Model {
            Trainer::new(&Params { ccp_alpha, ..params.clone() })
                .schema(&schema)
                .fit(&data.weighted(weights))
                .unwrap()
        };
        let part = |fold, is_in: bool| -> Vec<f64> {
            (0..ROWS).map(|row| weights[row] * f64::from((groups[row] == fold) == is_in)).collect()
        };
        let error = |model: &Model, weights: &[f64]| -> f64 {
            let predictions =
                model.apply(&x).unwrap().into_iter().map(|node| model.node_prediction(node as usize));
            let error = |row: usize, predicted: f64| match model.is_classifier() {
                true => f64::from(f64::from(labels[row]) != predicted),
                false => (values[row] - predicted).powi(2),
            };
            predictions.enumerate().map(|(row, predicted)| weights[row] * error(row, predicted)).sum()
        };
        let trainer = || Trainer::new(&params).schema(&schema).groups(&groups);
        let (steps, total) = (trainer().pruning_table(&all, 3).unwrap(), weights.iter().sum::<f64>());
        assert!(steps.len() > 3 && steps[0].alpha == 0.0 && steps[steps.len() - 1].leaves == 1);
        assert!(steps.is_sorted_by(|a, b| a.alpha < b.alpha && a.leaves > b.leaves));
        let root = fit(1e9, &weights);
        let baseline = if root.is_classifier() { 1.0 } else { error(&root, &weights) / total };
        for (index, step) in steps.iter().enumerate() {
            let model = fit(step.alpha, &weights);
            assert_eq!(model.tree().leaf_count(), step.leaves);
            assert!(is_near(step.train_score, model.score(&all).unwrap()), "{step:?}");
            let between = steps.get(index + 1).map_or(1e9, |next| (step.alpha * next.alpha).sqrt());
            let folds = [0, 1, 2].map(|fold| {
                let weight: f64 = part(fold, true).iter().sum();
                (
                    weight / total,
                    1.0 - error(&fit(between, &part(fold, false)), &part(fold, true)) / weight / baseline,
                )
            });
            let mean: f64 = folds.iter().map(|(share, score)| share * score).sum();
            let variance: f64 = folds.iter().map(|(share, score)| share * (score - mean).powi(2)).sum();
            assert!(is_near(step.cv_score, mean), "{algorithm:?}: {step:?} for {mean}");
            assert!(is_near(step.cv_std_error, (variance / 2.0).sqrt()), "{step:?}");
        }
        let refits =
            (0..3).map(|fold| fit(0.0, &part(fold, false)).score(&data.weighted(&part(fold, true))).unwrap());
        assert_eq!(sorted(trainer().cross_validate(&all, 3).unwrap()), sorted(refits.collect()));
    }
}

#[test]
fn too_little_to_hold_out_is_an_error_and_progress_rises_to_the_end() {
    let (x, params) = (trained::table(40, 3, &mut Rng::with_seed(1)), Params::default());
    let (labels, mut weights) = ([0, 1].repeat(20), [0.0; 40]);
    weights[0] = 1.0;
    let data = Dataset::classification(&x, &labels);
    let error = Trainer::new(&params).pruning_table(&data.weighted(&weights), 5).unwrap_err();
    assert!(error.to_string().contains("two different rows"), "{error}");
    assert!(matches!(Trainer::new(&params).cross_validate(&data, 256), Err(Error::Parameter(_))));

    let mut shares = Vec::new();
    let mut note = |share| {
        shares.push(share);
        true
    };
    assert_eq!(Trainer::new(&params).progress(&mut note).cross_validate(&data, 10).unwrap().len(), 10);
    assert!(shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
    let cancelled = Trainer::new(&params).progress(&mut |share| share < 0.5).cross_validate(&data, 10);
    assert!(matches!(cancelled, Err(Error::Cancelled)));
}
