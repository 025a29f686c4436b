//! What follows from the settings together: whether they are valid, which are unused, and the criterion.

use super::choices::{Algorithm, Discretiser, SplitChoice};
use super::setting::Setting;
use super::table::Params;
use crate::error::{Result, ensure};
use crate::loss::Criterion;
use crate::loss::definition::Loss;
use crate::loss::quantile::Quantile;
use crate::loss::requirements::{Costs, Requirements};
use crate::memory;

impl Params {
    /// Checks each setting's own range.
    pub fn check(&self) -> Result<()> {
        let mut in_use = Setting::ALL.iter().filter(|setting| !(setting.is_off)(self));
        in_use.try_for_each(|setting| setting.range.check(setting.name, (setting.get)(self)))
    }

    /// The settings that differ from their defaults.
    pub(crate) fn changed(&self) -> impl Iterator<Item = &'static Setting> {
        let defaults = Self::default();
        Setting::ALL.iter().filter(move |setting| (setting.get)(self) != (setting.get)(&defaults))
    }

    /// The changed settings that a fit would accept and not read, each with a sentence that says why.
    pub fn unused(&self, classify: bool, has_validation: bool) -> Vec<(&'static Setting, String)> {
        let is_off = |name: &&str| Setting::named(name).is_ok_and(|needed| (needed.is_off)(self));
        let reason = |setting: &Setting| {
            let criterion = self.criterion_for(classify);
            if setting.name == "quantile" && criterion != Criterion::Quantile {
                return Some(format!("under {}; it applies to the criterion quantile", criterion.name()));
            }
            if setting.applies(self.algorithm, classify) {
                let is_pessimistic = [Some(setting.name), setting.scope.needs].contains(&Some("confidence"));
                if is_pessimistic && has_validation && self.confidence.is_some() {
                    return Some("with a validation set, which prunes in its place".into());
                }
                return setting.scope.needs.filter(is_off).map(|needed| format!("while {needed} is off"));
            }
            let place = if classify || setting.applies_to_regression() {
                self.algorithm.name()
            } else {
                "regression"
            };
            Some(format!("under {place}; it applies to {}", setting.scope_text()))
        };
        self.changed()
            .filter(|setting| !setting.scope.is_strict)
            .filter_map(|setting| {
                Some((setting, format!("{} has no effect {}", setting.name, reason(setting)?)))
            })
            .collect()
    }

    /// Checks that the settings fit together and suit the task.
    pub(crate) fn check_for(&self, classify: bool) -> Result<()> {
        self.check()?;
        let algorithm = self.algorithm.name();
        let by_entropy = matches!(self.algorithm, Algorithm::Id3 | Algorithm::C45);
        let criterion = self.criterion_for(classify);
        let task = if classify { "classification" } else { "regression" };
        ensure!(
            classify || !by_entropy,
            Parameter,
            "algorithm {algorithm} only classifies; regression takes CART or auto"
        );
        ensure!(
            classify == criterion.loss().classifies(),
            Parameter,
            "criterion {} does not apply to {task}",
            criterion.name()
        );
        ensure!(
            !by_entropy || criterion == Criterion::Entropy,
            Parameter,
            "criterion {} does not apply to {algorithm}, which uses entropy",
            criterion.name()
        );
        for setting in self.changed().filter(|setting| setting.scope.is_strict) {
            let name = setting.name;
            ensure!(
                classify || setting.applies_to_regression(),
                Parameter,
                "{name} does not apply to {task}"
            );
            ensure!(
                setting.applies(self.algorithm, classify),
                Parameter,
                "{name} does not apply to {algorithm}; it takes {}",
                setting.scope_text()
            );
        }
        ensure!(
            self.lookahead == 0 || self.splitter == SplitChoice::Best,
            Parameter,
            "lookahead does not apply to splitter random, since it searches for the best splits"
        );
        if self.algorithm == Algorithm::Id3 {
            ensure!(
                self.max_bin != 1,
                Parameter,
                "max_bin is 1; it must be at least 2, or 0 for the MDL rule"
            );
            ensure!(
                self.max_bin > 0 || self.discretiser == Discretiser::Bisection,
                Parameter,
                "discretiser {} needs a max_bin of at least 2",
                self.discretiser.name()
            );
        }
        Ok(())
    }

    /// The loss in force.
    pub(crate) fn loss(&self, classify: bool) -> Loss {
        let criterion = self.criterion_for(classify);
        match criterion.loss() {
            Loss::Quantile(loss) if criterion == Criterion::Quantile => {
                Loss::Quantile(Quantile { level: self.quantile, ..loss })
            }
            loss => loss,
        }
    }

    /// The lists must have been checked against the rows.
    pub(crate) fn requirements(&self) -> Result<Requirements> {
        let is_directed = self.monotonic_cst.iter().any(|&direction| direction != 0.0);
        let directions = memory::copied(if is_directed { &self.monotonic_cst } else { &[] })?;
        let greatest = self.cost_matrix.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let matrix = memory::collect(self.cost_matrix.iter().map(|cost| cost / greatest))?;
        let classes = matrix.len().isqrt();
        Ok(Requirements { directions, costs: (classes > 0).then_some(Costs { matrix, classes, greatest }) })
    }

    /// The criterion in force.
    pub(crate) fn criterion_for(&self, classify: bool) -> Criterion {
        self.criterion.unwrap_or(match self.algorithm {
            _ if !classify => Criterion::SquaredError,
            Algorithm::Id3 | Algorithm::C45 => Criterion::Entropy,
            Algorithm::Cart | Algorithm::Auto => Criterion::Gini,
        })
    }
}
