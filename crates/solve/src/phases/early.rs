//! Laying out the early phases of a method, which a beam searches.
//!
//! IDA* is the quicker on the last two phases, where the best solution so far cuts nearly all off.
//! But it needs nested stops that colours tell apart. So it takes the last phase, the one before if
//! that suits it, and all of a method whose stops have no coordinates.

use std::sync::Arc;

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Group, Perm, Point};
use puzzlec_space::Projection;
use puzzlec_space::question::{Condition, TurnSet};

use super::variants::{Premoves, Variant, variants};
use crate::call::Call;
use crate::coordinates::{CoordinateSearcher, Stop, alike, keeping_orbits};
use crate::replay::{TurnWriter, units};
use crate::request::PhaseSpec;
use crate::searcher::Growing;
use crate::targets::title;

/// The cases up to which IDA* crosses a phase that its tables do not see whole.
const FEW_CASES: f64 = 1e6;

pub(crate) struct EarlyPhase {
    pub(super) name: String,
    pub searcher: Growing<CoordinateSearcher>,
    /// Each step's cost, in the writer's units.
    pub(super) costs: Vec<u32>,
    pub(super) variants: Vec<Arc<Variant>>,
    pub(super) premoves: Premoves,
    pub(super) stop: Stop,
    /// Whether its stop is the group that the premoves so far are from, so that they end here.
    pub(super) ends_premoves: bool,
}

/// The early phases, and the variants with which the rest begin.
#[derive(Default)]
pub(super) struct Early {
    pub phases: Vec<EarlyPhase>,
    pub variants: Vec<Arc<Variant>>,
}

/// The moves that a stop is written as, if it is no more than that.
fn members<'a>(call: Call, stop: &'a Condition) -> Option<&'a Vec<Perm>> {
    stop.atoms().into_iter().find_map(|atom| {
        let Condition::Within { members, .. } = atom else { return None };
        (subgroup(call, members.clone()) == *stop).then_some(members)
    })
}

fn subgroup(call: Call, members: Vec<Perm>) -> Condition {
    Condition::all([call.definition.subgroup(members), call.puzzle.frame.clone()])
}

fn steps(turns: &TurnSet) -> Vec<Perm> {
    turns.turns.iter().map(|turn| turn.perm().clone()).unique().collect()
}

/// The steps of some turns, without those that are an earlier one and a free rotation, as `Lw` is
/// `Rw'` on a 4x4x4. Each would only double the solutions, which the variants have in every grip.
fn without_twins(call: Call, turns: &TurnSet) -> Result<Vec<Perm>> {
    let (all, rotations) = (steps(turns), &call.puzzle.rotations);
    let twins = |step: &Perm| rotations.iter().map(|by| step.then(by)).min();
    if all.iter().map(twins).all_unique() {
        return Ok(all);
    }
    let keeps = |by: &&Perm| turns.is_closed_under(|step| step.conjugate(by));
    let rotations = rotations.iter().filter(keeps).collect_vec();
    let kept = all.iter().unique_by(|step| rotations.iter().map(|by| step.then(by)).min());
    let (kept, pieces) = (kept.cloned().collect_vec(), call.puzzle.pieces());
    let group = pieces.check(Group::new(pieces.orbit.len(), kept.clone(), pieces.budget()))?;
    let is_whole = all.iter().all(|step| group.contains(step));
    Ok(if is_whole && kept.iter().all(|step| kept.contains(&step.inverse())) { kept } else { all })
}

/// A stop that is written as moves, with alike pieces unlabelled, where that leaves it a group within
/// that of the phase's `turns`.
pub(super) fn unlabelled(
    call: Call,
    stop: &Condition,
    turns: &TurnSet,
) -> Result<Option<Condition>> {
    let (Some(members), puzzle) = (members(call, stop), call.puzzle) else { return Ok(None) };
    if puzzle.colours().iter().all_unique() || turns.is_guarded() {
        return Ok(Some(stop.clone()));
    }
    let unseen = puzzle.pieces().stabiliser(&puzzle.moves(turns)?, puzzle.colours())?;
    let is_group = members.iter().all(|member| unseen.subgroup().is_normalised_by(member));
    let own = puzzle.pieces().group(members)?;
    let widened = members
        .iter()
        .chain(unseen.subgroup().generators().filter(|it| !own.contains(it)))
        .cloned();
    Ok(is_group.then(|| subgroup(call, widened.collect())))
}

/// Whether IDA* suits a phase that has only one more after it.
fn suits_deepening(call: Call, spec: &PhaseSpec, members: &[Perm]) -> Result<bool> {
    let (pieces, group) = (call.puzzle.pieces(), call.puzzle.moves(&spec.turns)?);
    if !members.iter().all(|member| group.contains(member)) {
        return Ok(false);
    }
    let Some(stop) = unlabelled(call, &spec.stop, &spec.turns)? else { return Ok(false) };
    let projection = Projection::new(pieces, &[&stop])?;
    Ok(projection.is_pattern(pieces, &group)?
        || group.index(&projection.ignored(pieces, &group)?) <= FEW_CASES)
}

impl Early {
    /// Lays out as many of the first `specs` as suit a beam. The `symmetries` keep the question's
    /// turns.
    pub fn new(
        call: Call,
        writer: &TurnWriter,
        specs: &[PhaseSpec],
        symmetries: &[Perm],
    ) -> Result<Self> {
        let (puzzle, pieces, last) = (call.puzzle, call.puzzle.pieces(), specs.len() - 1);
        let written =
            specs[..last].iter().map(|it| members(call, &it.stop)).collect::<Option<Vec<_>>>();
        let is_plain = !writer.is_guarded && writer.free.len() == 1 && last > 0;
        let (Some(written), Some(colours)) =
            (written.filter(|_| is_plain), puzzle.solved_pattern(&specs[last].stop)?)
        else {
            return Ok(Self::default());
        };
        let count = last - usize::from(suits_deepening(call, &specs[last - 1], written[last - 1])?);
        if count == 0 {
            return Ok(Self::default());
        }

        // Phase `at` leads from `stops[at]` to the next.
        let alike = alike(pieces.all, &colours);
        let mut stops = vec![Stop::new(pieces, Vec::new(), &alike)?];
        for members in written.into_iter().rev().cloned().chain([steps(&specs[0].turns)]) {
            stops.insert(0, Stop::new(pieces, members, &stops[0].unseen)?);
        }
        let is_group = stops.iter().map(Stop::is_group).collect_vec();
        let is_source = |at: usize| {
            at > 0 && is_group[at] && !stops[at].members.iter().all(|it| stops[at - 1].ignores(it))
        };
        let sources = (0..=count).filter(|&at| is_source(at)).collect_vec();
        let keeps_goal = |by: &&Perm| keeps(&colours, by);
        let variants_of = |at: usize| {
            // A symmetry must keep the group that earlier premoves are from.
            let source = sources.iter().find(|&&source| source > at).map(|&it| &stops[it]);
            let suits = |by: &&Perm| source.is_none_or(|it| it.is_kept_by(|it| it.conjugate(by)));
            let [symmetries, rotations] = [symmetries, &puzzle.rotations]
                .map(|all| all.iter().filter(keeps_goal).filter(suits).cloned().collect_vec());
            // Alike pieces spoil the inverse, unless the moves keep them together.
            let inverts = is_group[at]
                && source.is_none()
                && specs[at..].iter().all(|spec| spec.turns.is_closed_under(Perm::inverse))
                && steps(&specs[at].turns).iter().all(|step| keeps(&colours, step));
            variants([&stops[at], &stops[at + 1]], &symmetries, &rotations, inverts)
        };

        let mut phases = Vec::new();
        for (at, PhaseSpec { turns, .. }) in specs[..count].iter().enumerate() {
            let (steps, from) = (without_twins(call, turns)?, &stops[at]);
            let costs = steps.iter().map(|step| Some(units(writer.price(step)?, writer.unit)));
            let costs = costs.collect::<Option<Vec<_>>>();
            let reach = [&steps[..], &from.members, &from.unseen].concat();
            let title = format!("{} to {}", title(call, turns), specs[at].name);
            let searcher =
                CoordinateSearcher::new(pieces, steps, [from, &stops[at + 1]], count, title)?;
            let Some((searcher, costs)) = searcher.zip(costs) else { return Ok(Self::default()) };
            let mut generators = match sources.iter().find(|&&source| source > at + 1) {
                Some(&source) if !sources.contains(&(at + 1)) => {
                    keeping_orbits(pieces, &stops[source].members, &reach)?
                }
                _ => Vec::new(),
            };
            generators.retain(|premove| from.ignores(premove));
            generators.extend(alike.iter().cloned());
            let premoves = Premoves::new(&searcher, &generators);
            let variants = variants_of(at);
            phases.push((Growing::new(searcher), costs, variants, premoves));
        }
        CoordinateSearcher::check_room(phases.iter().map(|it| &*it.0), call.planning_memory())?;
        let variants = variants_of(count);
        let phase = |(at, ((searcher, costs, variants, premoves), stop)): (usize, _)| {
            let (name, ends_premoves) = (specs[at].name.clone(), sources.contains(&(at + 1)));
            EarlyPhase { name, searcher, costs, variants, premoves, stop, ends_premoves }
        };
        let phases = phases.into_iter().zip(stops.into_iter().skip(1)).enumerate().map(phase);
        Ok(Self { phases: phases.collect(), variants })
    }
}

/// Whether a symmetry takes colours to colours.
fn keeps(colours: &[Point], by: &Perm) -> bool {
    puzzlec_group::numbered(by.carry(colours)) == puzzlec_group::numbered(colours)
}
