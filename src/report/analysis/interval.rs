//! 95% confidence intervals for what a sample estimates.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The point of the standard normal distribution that has 2.5% above it.
const Z: f64 = 1.959_963_984_540_054;
/// Here Student's t is within 0.003% of [`Z`], and far past it the quantile loses its accuracy.
const MAX_FREEDOM: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }
}

/// Wilson's score interval for a share that was seen `hits` times in `size`. Unlike the textbook
/// `p ± z·σ`, it has a width even for a distance that the sample never met.
pub(crate) fn wilson(hits: f64, size: f64) -> Interval {
    let centre = hits + Z * Z / 2.0;
    let radius = Z * (hits * (size - hits) / size + Z * Z / 4.0).sqrt();
    let scale = size + Z * Z;
    Interval {
        low: if hits == 0.0 { 0.0 } else { (centre - radius) / scale },
        high: if hits == size { 1.0 } else { (centre + radius) / scale },
    }
}

/// The mean of distances, each given with the times that it was seen.
pub(crate) fn mean(seen: &[(f64, f64)]) -> Option<f64> {
    let size: f64 = seen.iter().map(|(_, times)| times).sum();
    (size > 0.0).then(|| seen.iter().map(|(distance, times)| distance * times).sum::<f64>() / size)
}

/// Student's interval for the [`mean`]. If only one distance was seen there is none, as an interval
/// of no width would claim the mean to be exact.
pub(crate) fn student(seen: &[(f64, f64)]) -> Option<Interval> {
    seen.iter().filter(|(_, times)| *times > 0.0).nth(1)?;
    let mean = mean(seen)?;
    let size: f64 = seen.iter().map(|(_, times)| times).sum();
    let squares: f64 = seen.iter().map(|(distance, times)| times * (distance - mean).powi(2)).sum();
    let t = StudentsT::new(0.0, 1.0, (size - 1.0).min(MAX_FREEDOM)).ok()?.inverse_cdf(0.975);
    let radius = t * (squares / (size - 1.0) / size).sqrt();
    Some(Interval { low: (mean - radius).max(0.0), high: mean + radius })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(Interval { low, high }: Interval, places: usize) -> String {
        format!("{low:.places$} {high:.places$}")
    }

    /// The worked examples of Newcombe, Statistics in Medicine 17 (1998), 857-872, method 3.
    #[test]
    fn wilson_agrees_with_newcombe() {
        assert_eq!(rounded(wilson(81.0, 263.0), 4), "0.2553 0.3662");
        assert_eq!(rounded(wilson(15.0, 148.0), 4), "0.0624 0.1605");
        assert_eq!(rounded(wilson(0.0, 20.0), 4), "0.0000 0.1611");
        assert_eq!(rounded(wilson(1.0, 29.0), 4), "0.0061 0.1718");
        assert_eq!(rounded(wilson(29.0, 29.0), 4), "0.8830 1.0000");
    }

    /// Student's sleep data, as R's paired `t.test` reports them.
    #[test]
    fn student_agrees_with_r() {
        let once = [1.2, 2.4, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4].map(|gain| (gain, 1.0));
        let seen = [&once[..], &[(1.3, 2.0)]].concat();
        assert!((mean(&seen).unwrap() - 1.58).abs() < 1e-12);
        assert_eq!(rounded(student(&seen).unwrap(), 7), "0.7001142 2.4598858");
    }

    #[test]
    fn a_large_sample_gets_the_normal_interval() {
        // Half at 4 and half at 6: the deviation is 1, so the radius is 1.96 / √size.
        for size in [1e4, 1e6, 1e12] {
            let interval = student(&[(4.0, size / 2.0), (6.0, size / 2.0)]).unwrap();
            assert_eq!(format!("{:.3}", (interval.high - 5.0) * size.sqrt()), "1.960", "{size}");
        }
    }

    #[test]
    fn one_distance_gives_no_interval() {
        assert_eq!(student(&[(0.0, 0.0), (0.1, 30.0)]), None);
        assert_eq!(mean(&[]), None);
    }
}
