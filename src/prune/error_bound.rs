//! C4.5's pessimistic estimate of a leaf's errors.

use std::f64::consts::SQRT_2;

pub(super) struct ErrorBound {
    log_confidence: f64,
    /// The normal deviate that is exceeded with probability `confidence`.
    deviate: f64,
    /// The weight that counts as one row.
    row_weight: f64,
}

impl ErrorBound {
    pub fn new(confidence: f64, row_weight: f64) -> Self {
        let (mut low, mut high) = (0.0, 40.0);
        for _ in 0..60 {
            let middle = (low + high) / 2.0;
            if libm::erfc(middle / SQRT_2) / 2.0 > confidence { low = middle } else { high = middle }
        }
        Self { log_confidence: libm::log(confidence), deviate: low, row_weight }
    }

    /// The upper confidence limit on the errors of a leaf that got `errors` of its `weight` wrong, in rows.
    pub fn of(&self, weight: f64, errors: f64) -> f64 {
        self.of_rows(weight / self.row_weight, errors / self.row_weight)
    }

    fn of_rows(&self, weight: f64, errors: f64) -> f64 {
        if errors < 1.0 {
            // The limit is exact for no errors, and the normal approximation is poor below one.
            let for_none = -weight * libm::expm1(self.log_confidence / weight);
            let for_one = if errors > 0.0 { self.of_rows(weight, 1.0) } else { 0.0 };
            return for_none + errors * (for_one - for_none);
        }
        let (corrected, z) = (errors + 0.5, self.deviate);
        if corrected >= weight {
            return weight.max(errors);
        }
        let spread = z * (corrected * (1.0 - corrected / weight) + z * z / 4.0).sqrt();
        (corrected + z * z / 2.0 + spread) / (1.0 + z * z / weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_limits_in_quinlans_book() {
        let bound = ErrorBound::new(0.25, 1.0);
        assert!((bound.deviate - 0.674_489_750_196).abs() < 1e-11);
        for (rows, rate) in [(1.0, 0.750), (6.0, 0.206), (9.0, 0.143)] {
            assert!((bound.of(rows, 0.0) / rows - rate).abs() < 5e-4);
        }
    }

    /// Subtree raising gives up early on the strength of this.
    #[test]
    fn more_rows_never_lower_it() {
        for bound in [0.001, 0.1, 0.25, 0.5].map(|confidence| ErrorBound::new(confidence, 1.0)) {
            for (right, wrong) in (1..80).flat_map(|right| (0..80).map(move |wrong| (right, wrong))) {
                let of =
                    |right: i32, wrong: i32| bound.of(f64::from(right + wrong) / 8.0, f64::from(wrong) / 8.0);
                assert!(of(right, wrong) <= of(right + 1, wrong).min(of(right, wrong + 1)) + 1e-12);
            }
        }
    }
}
