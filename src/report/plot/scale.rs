//! Where a value lies along an axis, and which round values get a tick.

/// A straight map from values to coordinates.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub values: (f64, f64),
    pub coordinates: (f64, f64),
}

impl Scale {
    pub fn place(&self, value: f64) -> f64 {
        let ((low, high), (start, end)) = (self.values, self.coordinates);
        start + (value - low) / (high - low) * (end - start)
    }

    /// The multiples of `step` that lie on the axis.
    pub fn ticks(&self, step: f64) -> impl Iterator<Item = f64> {
        let (low, high) = self.values;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        multiples.map(move |multiple| multiple as f64 * step)
    }
}

/// The least of …, 0.5, 1, 2, 5, 10, … that is at least `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let decade = 10f64.powi(least.log10().floor() as i32);
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * decade);
    steps.find(|step| *step >= least * (1.0 - 1e-9)).unwrap_or(10.0 * decade)
}

/// A tick's value, without the noise of floating point: `0.3`.
pub(super) fn label(value: f64) -> String {
    let rounded: f64 = format!("{value:.11e}").parse().expect("a float reads back");
    rounded.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round() {
        assert_eq!(
            [0.03, 1.0, 1.2, 4.9, 7.0, 130.0].map(round_step).map(label),
            ["0.05", "1", "2", "5", "10", "200"]
        );
        let scale = Scale { values: (-0.05, 0.3), coordinates: (0.0, 1.0) };
        assert_eq!(scale.ticks(0.1).map(label).collect::<Vec<_>>(), ["0", "0.1", "0.2", "0.3"]);
    }
}
