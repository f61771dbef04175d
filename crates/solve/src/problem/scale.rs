//! The unit in which a table counts costs.
//!
//! A table is filled a level at a time, and a cell must hold every level that matters. So fine costs
//! would make it both slow and small. Rounding them down leaves every entry a lower bound, and loses
//! little if the unit is well chosen: 1 and 1.51 are all but 2 and 3 halves.
//!
//! Rounded costs may also have symmetries that the real ones lack. If only one face is dearer, tables
//! that price all faces alike are worth far more than what they lose.

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_space::Space;

use super::symmetries::{Symmetries, Symmetry};

/// The most that one step costs in a table.
const MOST_UNITS: u32 = 32;
/// The logarithm of how much longer a search would take if rounding lost all of the costs. It is about
/// that of the patterns in a table.
const PRICE_OF_LOSS: f64 = 23.0;
/// The share of the steps' costs that rounding may lose for the sake of more symmetry.
const LOSS_FOR_SYMMETRY: f64 = 0.08;
/// No table tells so many states apart, so none could have given their exact distances.
const MANY_STATES: f64 = 1e12;

#[derive(Clone, Copy)]
pub struct Scale {
    /// In the problem's own unit.
    pub unit: u32,
    /// The cost of the costliest step, in this one.
    pub max_cost: u32,
    /// Whether exact distances are out of reach anyway.
    is_inexact: bool,
}

impl Scale {
    /// The scale of a space's tables, and the symmetries that they may use.
    pub(super) fn choose(space: &Space, costs: &[u32], wanted: Symmetry) -> (Self, Symmetries) {
        let (cheapest, max_cost) = costs.iter().copied().minmax().into_option().unwrap_or((1, 1));
        let least = max_cost.div_ceil(MOST_UNITS);
        let is_inexact = least > 1 || space.states.to_f64().is_none_or(|it| it > MANY_STATES);
        let mean = |of: &dyn Fn(u32) -> f64| {
            costs.iter().map(|&cost| of(cost)).sum::<f64>() / costs.len() as f64
        };
        let loss = |unit: u32| mean(&|cost| f64::from(cost % unit) / f64::from(cost));
        // Each level is filled apart, and more levels take wider cells.
        let price = |&unit: &u32| {
            let (levels, bits) =
                (mean(&|cost| f64::from(cost / unit)), bits(max_cost / unit, true));
            PRICE_OF_LOSS * loss(unit) + (levels * bits as f64).ln()
        };
        let units = (1..=MOST_UNITS).map(|parts| cheapest / parts);
        let units = units.take_while(|&unit| is_inexact && unit > least);
        let scale = |unit| Self { unit, max_cost: max_cost / unit, is_inexact };
        // Where states are merged, the symmetries are a group only up to merging.
        let wanted = if space.merges.len() == 1 { wanted } else { Symmetry::None };
        let own = Symmetries::new(space, 1, wanted);
        let largest = units.clone().find(|&unit| loss(unit) <= LOSS_FOR_SYMMETRY);
        if let Some(unit) = largest.filter(|_| wanted != Symmetry::None) {
            let rounded = Symmetries::new(space, unit, wanted);
            if rounded.worth() > own.worth() {
                return (scale(unit), rounded);
            }
        }
        let best = units.chain([least]).min_by(|a, b| price(a).total_cmp(&price(b)));
        (scale(best.unwrap_or(least)), own)
    }

    /// The fewest bits in a cell. A table that is `fine` must be exact near the goal.
    pub fn bits(self, fine: bool) -> usize {
        bits(self.max_cost, self.is_inexact && !fine).max(if fine { 4 } else { 2 })
    }
}

fn bits(max_cost: u32, is_rough: bool) -> usize {
    match max_cost {
        1 => 2,
        ..=2 => 4,
        // The codes still span two steps, within which nearly all cells lie.
        ..=7 if is_rough => 4,
        _ => 8,
    }
}
