//! Candidate projections for a pruning table.
//!
//! Two ways are tried. The first finds what an expert would: take the symmetries about one axis,
//! and a subgroup of moves that they keep. Its orbits colour the stickers, and since the symmetries
//! keep that colouring, they shrink its table. On a 3x3x3, this gives the twists of the corners,
//! the flips with one slice, and which corners belong on top. The second works on any puzzle:
//! follow more and more pieces, neighbours first, for as long as the table fits.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use puzzlec_group::{Perm, orbits};
use puzzlec_space::{alike_pieces, numbered};

use super::pattern::{COLUMN_VALUES, Colourings, Colours, Pattern, ROW_PATTERNS, joined};

/// Stickers, and steps, above which subgroups are not tried. Measuring them would take seconds.
const STICKERS: usize = 160;
const STEPS: usize = 200;
/// The most classes of axis, classes of moves about one axis, and patterns, that are tried.
const AXES: usize = 3;
const MOVE_CLASSES: usize = 6;
const PATTERNS: usize = 60;
/// Piece orbits that following pieces may start from.
const STARTS: usize = 2;
/// Pieces in a row that may fail to fit before a table is taken to be full.
const MISSES: usize = 3;

/// Patterns on single piece orbits, each kept by many symmetries.
pub(super) fn symmetric(colourings: &Colourings) -> Vec<Pattern> {
    let (problem, mut found) = (colourings.problem, Vec::new());
    let (piece_orbits, goal) = (problem.space.piece_orbits(), problem.space.colours());
    if goal.len() > STICKERS || problem.steps.len() > STEPS {
        return Vec::new();
    }
    for piece_orbit in piece_orbits {
        found.extend([
            colourings.only(piece_orbit, goal),
            colourings.only(piece_orbit, &colourings.places(goal)),
            colourings.twists(piece_orbit),
        ]);
    }
    found.extend(
        piece_orbits
            .iter()
            .filter(|_| problem.space.subgroup().is_some())
            .map(|piece_orbit| colourings.numbers(piece_orbit)),
    );
    let squares =
        problem.steps.iter().map(|step| step.then(step)).filter(|square| !square.is_identity());
    let moves = problem.steps.iter().cloned().chain(squares).unique().collect_vec();
    for about in axial_symmetries(colourings) {
        let class = |perm: &Perm| {
            about.iter().flat_map(|by| [perm.conjugate(by), perm.inverse().conjugate(by)]).min()
        };
        let classes = moves.iter().into_group_map_by(|perm| class(perm));
        let classes =
            classes.into_values().sorted_by_key(|class| (class.len(), class[0])).take(MOVE_CLASSES);
        let subsets = classes.powerset().take_while(|subset| subset.len() <= 2).skip(1);
        let orbit_colours = subsets.map(|subset| numbered(orbits(goal.len(), subset.concat())));
        let related = numbered(orbits(goal.len(), about.iter().copied()));
        for (colours, piece_orbit) in orbit_colours.unique().cartesian_product(piece_orbits) {
            // All of the piece orbit, or just the pieces that the symmetries exchange.
            let colours = colourings.only(piece_orbit, &colours);
            let parts = alike_pieces(piece_orbit, &related);
            for shown in [&colours, &colourings.places(&colours)] {
                found.push(colourings.only(piece_orbit, shown));
                found.extend(parts.iter().map(|part| colourings.only(part, shown)));
            }
        }
    }
    let patterns =
        found.into_iter().unique().take(2 * PATTERNS).map(|colours| colourings.pattern(colours));
    let patterns = patterns.filter(|it| (2.0..=ROW_PATTERNS).contains(&it.count)).take(PATTERNS);
    patterns.flat_map(|it| colourings.folded(&it).into_iter().chain([it])).collect()
}

/// For a few axes, the symmetries that keep the axis; and last, all the symmetries.
fn axial_symmetries<'a>(colourings: &Colourings<'a>) -> Vec<Vec<&'a Perm>> {
    let problem = colourings.problem;
    let steps = 0..problem.steps.len();
    let friends = |step: usize| {
        steps.clone().map(|other| problem.automaton.commute(step, other)).collect_vec()
    };
    let class = |&step: &usize| problem.least_conjugate(step);
    let about = |step: usize| {
        let axis = steps.clone().filter(|&other| friends(other) == friends(step));
        let axis = axis.map(|other| &problem.steps[other]).collect_vec();
        problem
            .symmetries
            .all
            .iter()
            .filter(|by| axis.contains(&&problem.steps[step].conjugate(by)))
            .collect_vec()
    };
    let axial = steps.clone().unique_by(class).map(about).unique().take(AXES);
    axial
        .chain([problem.symmetries.all.iter().collect()])
        .unique()
        .filter(|group| group.len() > 1)
        .collect()
}

/// Lists of small colourings that together show everything, each in an order worth following. What
/// `seen` already shows comes last.
pub(super) fn orders(colourings: &Colourings, seen: &Colours) -> Vec<Vec<Colours>> {
    let (space, places) =
        (&colourings.problem.space, colourings.places(colourings.problem.space.colours()));
    let mut features: Vec<Feature> = Vec::new();
    for (at, piece_orbit) in space.piece_orbits().iter().enumerate() {
        let twists = colourings.twists(piece_orbit);
        // Twists by slot are independent of where the pieces are, and so waste no cells.
        let by_slot =
            twists != colourings.plain && colourings.pattern(twists.clone()).count <= COLUMN_VALUES;
        let shown = if by_slot { &places[..] } else { space.colours() };
        let feature = |colours: Colours, pieces: &[Range<usize>]| {
            let moves =
                |step: &Perm| pieces.iter().any(|piece| step.image(piece.start) != piece.start);
            let old = joined([&colours[..], seen]) == *seen;
            Feature {
                colours,
                piece_orbit: at,
                old,
                moved_by: colourings.problem.steps.iter().map(moves).collect(),
            }
        };
        features.extend(by_slot.then(|| feature(twists, &[])));
        let kinds = alike_pieces(piece_orbit, space.colours()).into_iter().sorted_by_key(Vec::len);
        features.extend(kinds.map(|kind| feature(colourings.only(&kind, shown), &kind)));
    }
    features.retain(|feature| feature.colours != colourings.plain);
    let starts = features
        .iter()
        .sorted_by_key(|feature| feature.old)
        .map(|feature| feature.piece_orbit)
        .unique();
    let mut orders =
        starts.take(STARTS).map(|first| nearest_first(&features, Some(first))).collect_vec();
    orders.push(nearest_first(&features, None));
    orders.into_iter().unique().collect()
}

/// A kind of piece, or the twists of a piece orbit.
struct Feature {
    colours: Colours,
    piece_orbit: usize,
    old: bool,
    moved_by: Vec<bool>,
}

/// Pieces that few steps move make a pattern that grows slowly, and so a deep table. With a
/// `piece_orbit` to start from, each piece orbit is finished before the next.
fn nearest_first(features: &[Feature], mut piece_orbit: Option<usize>) -> Vec<Colours> {
    /// More than any table holds.
    const MOST: usize = 100;
    let mut left = features.iter().collect_vec();
    let mut moved = vec![false; features.first().map_or(0, |feature| feature.moved_by.len())];
    let mut order = Vec::new();
    while let Some(at) = left.iter().position_min_by_key(|feature| {
        let count = |known| {
            feature.moved_by.iter().zip(&moved).filter(|&(&own, &old)| own && old == known).count()
        };
        (
            feature.old,
            piece_orbit.is_some_and(|piece_orbit| piece_orbit != feature.piece_orbit),
            count(false),
            Reverse(count(true)),
        )
    }) && order.len() < MOST
    {
        let feature = left.remove(at);
        moved.iter_mut().zip(&feature.moved_by).for_each(|(moved, own)| *moved |= own);
        piece_orbit = piece_orbit.and(Some(feature.piece_orbit));
        order.push(feature.colours.clone());
    }
    order
}

/// Deals colourings among three patterns, in order, for as long as these still `fit`.
pub(super) fn packed(
    colourings: &Colourings,
    order: &[Colours],
    fit: impl Fn(&[Pattern; 3]) -> bool,
) -> [Pattern; 3] {
    let mut patterns = [(); 3].map(|()| colourings.nothing());
    let mut misses = 0;
    for colours in order {
        let with = |at: usize| {
            let mut more = patterns.clone();
            more[at] = colourings.pattern(joined([&patterns[at].colours[..], colours]));
            (more[at].count / patterns[at].count, more[at].count, more)
        };
        // Pieces of one piece orbit waste the fewest cells when they share a pattern.
        let options =
            (0..3).map(with).sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        match options.map(|(.., more)| more).find(&fit) {
            Some(more) => (patterns, misses) = (more, 0),
            None if misses == MISSES => break,
            None => misses += 1,
        }
    }
    patterns
}
