//! A grid in which any state's distance can be looked up.

use num_traits::ToPrimitive;
use puzzlec_base::{Error, Result};
use puzzlec_census::{Census, GridCensus, Resources};
use puzzlec_space::{Layout, Space};

/// A grid with the exact distance of every state, and about how many bytes it takes.
pub(super) fn whole_table<'a>(
    space: &'a Space,
    symmetry: bool,
    resources: Resources,
) -> Result<(GridCensus<'a>, u64)> {
    let symmetries = space.symmetries_if(symmetry);
    let memory = resources.memory;
    let least = space.classes.to_f64().unwrap_or(f64::INFINITY) / symmetries.len() as f64 / 2.0;
    let layouts = if least <= memory as f64 {
        Layout::candidates(space, symmetries, memory as f64 / 2.0)
    } else {
        vec![]
    };
    // Room for 15 of the dearest turn is nearly always enough. If not, the census has said so.
    let mut planes = GridCensus::fewest_planes(space) + 2;
    loop {
        let bytes = |layout: &Layout| GridCensus::bytes(space, layout, planes);
        let Some(layout) = layouts.iter().find(|layout| bytes(layout) <= memory as f64) else {
            let need = layouts.iter().map(bytes).reduce(f64::min).unwrap_or(least);
            return Err(Error::too_large(
                "the table of distances to this goal needs at least",
                need,
                memory,
            ));
        };
        let table = GridCensus::run(space, layout, planes, symmetries, u64::MAX, resources)?;
        match table.levels().counted {
            Some(farthest) if farthest >= table.tags() => {
                planes = (farthest + 1).ilog2() as usize + 1
            }
            _ => return Ok((table, bytes(layout) as u64)),
        }
    }
}
