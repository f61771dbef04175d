//! Solving in phases: Kociemba's two-phase algorithm, for any number of phases and either kernel.
//!
//! [`methods`] chooses the stops, or has [`subgroup_chain`] find some, and [`plan`] gives each
//! phase its searcher. [`multiphase`] lists the first phase's solutions, and [`continuation`] takes
//! them on.

mod continuation;
mod methods;
mod multiphase;
mod plan;
mod subgroup_chain;
mod trail;

pub(super) use methods::Methods;
pub(super) use multiphase::{Limits, MultiPhase};
pub(super) use plan::PhasePlan;
