//! Gauss-Legendre quadrature.

use std::f64::consts::PI;

use crate::{Result, memory};

/// Newton's method doubles the correct digits at each step, and starts with two.
const NEWTON_STEPS: usize = 5;

/// Where to evaluate a function, and the weight of its value.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub at: f64,
    pub weight: f64,
}

/// `count` points inside (0, 1), which integrate any polynomial of degree below twice `count` exactly.
pub(super) fn gauss_legendre(count: usize) -> Result<Vec<Point>> {
    let n = count as f64;
    // The Legendre polynomial of degree `count`, and its slope.
    let legendre = |x: f64| {
        let (mut lower, mut value) = (0.0, 1.0);
        for degree in (0..count).map(|degree| degree as f64) {
            (lower, value) = (value, ((2.0 * degree + 1.0) * x * value - degree * lower) / (degree + 1.0));
        }
        (value, n * (lower - x * value) / (1.0 - x * x))
    };
    memory::collect((0..count).map(|index| {
        let mut root = libm::cos(PI * (index as f64 + 0.75) / (n + 0.5));
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = legendre(root);
            root -= value / slope;
        }
        Point { at: (1.0 - root) / 2.0, weight: 1.0 / ((1.0 - root * root) * legendre(root).1.powi(2)) }
    }))
}

#[cfg(test)]
#[test]
fn powers_are_integrated_exactly() {
    for count in [1, 2, 3, 8, 33, 500] {
        let points = gauss_legendre(count).unwrap();
        for power in 0..2 * count as i32 {
            let integral: f64 = points.iter().map(|point| point.weight * point.at.powi(power)).sum();
            assert!((integral * f64::from(power + 1) - 1.0).abs() < 1e-11, "{count} points, power {power}");
        }
    }
}
