//! What a caller of the library may read of an [`Analysis`].

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::analysis::{Analysis, Study};
use crate::puzzle::Cost;

impl Analysis {
    /// How many positions a solver can tell apart.
    pub fn positions(&self) -> &BigUint {
        &self.positions
    }

    /// The order of the group that the chosen moves generate, with every piece distinct.
    pub fn group_order(&self) -> &BigUint {
        &self.group_order
    }

    /// The studies that were run, in order.
    pub fn studies(&self) -> &[Study] {
        &self.studies
    }
}

impl Study {
    /// The study's name, such as `solved`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The distances that were counted, in rising order. With whole costs none is skipped.
    pub fn distances(&self) -> Vec<f64> {
        self.rows.iter().map(|(distance, _)| float(distance)).collect()
    }

    /// The exact number of positions at each of the [`distances`](Self::distances).
    pub fn counts(&self) -> Vec<BigUint> {
        self.rows.iter().map(|(_, count)| count.clone()).collect()
    }

    /// Whether every position was counted.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The mean distance, if the study is complete.
    pub fn mean(&self) -> Option<f64> {
        self.exact_mean()?.to_f64()
    }

    /// A proven lower bound on God's number. In a complete study it is God's number.
    pub fn lower_bound(&self) -> f64 {
        float(&self.lower_bound)
    }

    /// A proven upper bound on God's number, if this run found one.
    pub fn upper_bound(&self) -> Option<f64> {
        self.complete.then(|| self.lower_bound())
    }

    /// Sequences that make some of the farthest positions. Empty unless the study is complete.
    pub fn antipodes(&self) -> &[String] {
        &self.antipodes
    }
}

fn float(cost: &Cost) -> f64 {
    cost.to_f64().expect("a ratio of integers is a number")
}
