//! The pinball loss, whose best prediction is a quantile. Absolute error is twice that of the median. Quantiles do
//! not add up, so everything here works from the rows themselves.

/// A weight that differs from its goal by less than this share meets it exactly.
const ROUNDING: f64 = 1e-12;

/// A row's y and its weight.
pub(crate) type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantile {
    /// In (0, 1).
    pub level: f64,
    /// A factor on the loss.
    pub scale: f64,
}

impl Quantile {
    /// The quantile is the first row up to which the weight reaches the first of these. If it does not pass the
    /// second, the quantile is midway to the next row.
    #[inline(always)]
    pub fn goal(self, total_weight: f64) -> [f64; 2] {
        let goal = self.level * total_weight;
        [(goal * (1.0 - ROUNDING)).max(f64::MIN_POSITIVE), goal * (1.0 + ROUNDING)]
    }

    /// The quantile of `points`, which it sorts, and their mean loss from it; both 0 if there are none.
    pub fn measure(self, points: &mut [Point]) -> (f64, f64) {
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let total: f64 = points.iter().map(|point| point.1).sum();
        let ([least, most], mut weight) = (self.goal(total), 0.0);
        for (place, &(y, own)) in points.iter().enumerate() {
            weight += own;
            let next = points.get(place + 1);
            if weight >= least || next.is_none() {
                let value = next.filter(|_| weight <= most).map_or(y, |next| y.midpoint(next.0));
                return (value + 0.0, self.error(points, value) / total);
            }
        }
        (0.0, 0.0)
    }

    /// The total loss of giving `points` this `prediction`.
    pub fn error(self, points: &[Point], prediction: f64) -> f64 {
        let loss = |distance: f64| (distance * self.level).max(distance * (self.level - 1.0));
        self.scale * points.iter().fold(0.0, |sum, &(y, weight)| sum + weight * loss(y - prediction))
    }
}
