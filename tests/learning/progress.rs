//! The progress callback, and cancelling through it.

use std::thread;

use cdtree::{Discretiser, Error, Model, Params, Result, Trainer};

use crate::random::{Case, Feature, Learner, cases};
use crate::table::{Table, id3};

/// Fits, cancelling at report number `stop_at` if there is one, and returns the shares that were reported.
fn watch(table: &Table, params: &Params, threads: usize, stop_at: usize) -> (Result<Model>, Vec<f64>) {
    let (caller, mut shares) = (thread::current().id(), Vec::new());
    let mut report = |share| {
        assert_eq!(thread::current().id(), caller);
        shares.push(share);
        shares.len() != stop_at
    };
    let (schema, x) = (table.schema(), (&table.x).into());
    let result =
        Trainer::new(params).schema(&schema).threads(threads).progress(&mut report).fit(&table.dataset(&x));
    (result, shares)
}

#[test]
fn reports_rise_from_0_to_1_on_the_calling_thread_and_change_nothing() {
    for mut case in cases(0..1, 10..20).chain(cases(1..2, 45_000..50_000)) {
        (case.single, case.params.max_depth) = (false, Some(10));
        let table = case.table();
        let expected = table.fit(&case.params);
        for threads in [1, 3] {
            let (model, shares) = watch(&table, &case.params, threads, 0);
            assert!(model.unwrap() == expected);
            assert!(shares.is_sorted() && shares[0] == 0.0 && shares[shares.len() - 1] == 1.0, "{shares:?}");
        }
    }
}

#[test]
fn any_report_can_cancel_and_is_then_the_last() {
    for case in cases(0..1, 10..20).chain(cases(1..2, 45_000..50_000)) {
        let table = case.table();
        // However quick a fit is, it reports its start and its end.
        for (threads, stop_at) in [(1, 1), (1, 2), (3, 2)] {
            let (result, shares) = watch(&table, &case.params, threads, stop_at);
            assert!(matches!(result, Err(Error::Cancelled)));
            assert_eq!(shares.len(), stop_at);
        }
    }
}

/// Left alone, this search would run for hours.
#[test]
fn a_long_search_for_intervals_can_be_cancelled() {
    let mut case = Case::new(Learner::Id3, 0, 100_000..100_001);
    (case.features, case.classes, case.noise) = (vec![Feature::Distinct; 10], 60, 1.0);
    let params = Params { discretiser: Discretiser::Optimal, ..id3(500) };
    let (result, shares) = watch(&case.table(), &params, 1, 2);
    assert!(matches!(result, Err(Error::Cancelled)) && shares[1] < 1.0);
}
