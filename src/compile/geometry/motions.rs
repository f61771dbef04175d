//! The moves and rotations that cuts allow, and their names in SiGN notation.
//!
//! Every block of neighbouring layers is one move, named from the nearer end of its axis. Its other
//! spellings, and its names from the other end, are only aliases.

use std::ops::RangeInclusive;

use itertools::Itertools;
use puzzlec_group::{Perm, closure};

use super::axes::Axis;
use super::body::{Body, End, Feature, Isometry};
use crate::puzzle::{OtherNames, Spin};

/// The family of single layers.
const SLICES: &str = "slices";
/// The blocks that have an outer layer, and at most half of all the layers.
pub(super) const OUTER_BLOCKS: &str = "outer_blocks";
const BLOCKS: &str = "blocks";

/// The most rotations that a solid has.
const ROTATIONS: usize = 60;

/// A move or rotation, before it is known what it does to the stickers.
pub(super) struct Named {
    pub name: String,
    pub other_names: OtherNames,
    pub spin: Spin,
}

/// Some neighbouring layers of an axis, turned clockwise as seen from one of its ends.
pub(super) struct Block {
    pub axis: usize,
    /// The layers, counted from 0 at the top.
    pub layers: RangeInclusive<usize>,
    pub is_from_bottom: bool,
}

/// Every block that can turn: outer layers first, then wide turns, and then what is inside.
pub(super) fn blocks(body: &Body, axes: &[Axis]) -> Vec<(Block, Named)> {
    let mut blocks = Vec::new();
    for (index, axis) in axes.iter().enumerate() {
        let (last, ends) = (axis.layers() - 1, [Some(&axis.top), axis.bottom.as_ref()]);
        let stems = ends.map(|end| end.map(|end| body.spellings(end)).unwrap_or_default());
        let half = half_mark(body, &axis.top, axis.order);
        let spans = (0..=last).flat_map(|first| (first..=last).map(move |end| (first, end)));
        for (from, to) in spans.filter(|&span| span != (0, last)) {
            let counted = [(from + 1, to + 1), (last - to + 1, last - from + 1)];
            let slice = slice_name(body, axis).filter(|_| from == to && from + to == last);
            let is_from_bottom = match slice {
                Some((_, follows_bottom)) => follows_bottom,
                None => axis.bottom.is_some() && counted[1] < counted[0],
            };
            let near = usize::from(is_from_bottom);
            let mut names =
                slice.iter().map(|(name, _)| (format!("{name}{half}"), 1)).collect_vec();
            for (end, amount) in [(near, 1), (1 - near, -1)] {
                let (first, last) = counted[end];
                let spellings = stems[end].iter().flat_map(|stem| spellings(stem, first, last));
                names.extend(spellings.map(|name| (name + half, amount)));
            }
            // All the layers between the faces have the middle layer's name, in lower case.
            let inner = slice_name(body, axis).filter(|_| from == 1 && to + 1 == last);
            names.extend(inner.map(|(name, follows_bottom)| {
                (name.to_lowercase() + half, if follows_bottom == is_from_bottom { 1 } else { -1 })
            }));
            let is_outer = (from == 0 || to == last) && 2 * (to - from + 1) <= axis.layers();
            let families = [(OUTER_BLOCKS, is_outer), (SLICES, from == to), (BLOCKS, true)];
            let families = families.into_iter().filter(|&(_, is_in)| is_in).map(|(name, _)| name);
            let name = names.remove(0).0;
            let other_names = OtherNames { aliases: names, families: families.collect() };
            let end = ends[near].expect("a block is named from an end that has a name");
            let rank = (end.feature, counted[near], body.ranks(&end.faces));
            let block = Block { axis: index, layers: from..=to, is_from_bottom };
            let spin = block_spin(body, axis, &block);
            blocks.push((rank, (block, Named { name, other_names, spin })));
        }
    }
    blocks.sort_by(|(a, _), (b, _)| a.cmp(b));
    blocks.into_iter().map(|(_, block)| block).collect()
}

fn block_spin(body: &Body, axis: &Axis, block: &Block) -> Spin {
    let (from, to) = block.layers.clone().into_inner();
    let (up, degrees) = (axis.top.direction, 360.0 / axis.order as f64);
    let high = from.checked_sub(1).map_or(body.reach(up), |plane| axis.planes[plane]);
    let low = axis.planes.get(to).copied().unwrap_or(-body.reach(-up));
    match block.is_from_bottom {
        false => Spin { axis: up, degrees, heights: low..high },
        true => Spin { axis: -up, degrees, heights: -high..-low },
    }
}

/// The names of the layers `first` to `last` from an end, the usual one first.
fn spellings(end: &str, first: usize, last: usize) -> Vec<String> {
    let wide =
        |layers: &str| [format!("{layers}{end}w"), format!("{layers}{}", end.to_lowercase())];
    let range = format!("{first}-{last}");
    match (first, last) {
        (1, 1) => vec![end.to_owned(), format!("1{end}")],
        (1, 2) => [wide(""), wide("2"), wide(&range)].concat(),
        (1, _) => [wide(&last.to_string()), wide(&range)].concat(),
        _ if first == last => vec![format!("{first}{end}")],
        _ => [&wide(&range)[..], &[format!("{range}{end}")]].concat(),
    }
}

/// The name of the face at `end`, if it is a face of a cube or a cuboid.
fn box_face(body: &Body, end: &End) -> Option<&'static str> {
    (body.solid.faces.len() == 6 && end.feature == Feature::Face)
        .then(|| body.solid.faces[end.faces[0]])
}

/// People count a box's turns in quarters, so one that can only be a half turn is written `R2`.
fn half_mark(body: &Body, end: &End, order: usize) -> &'static str {
    if order == 2 && box_face(body, end).is_some() { "2" } else { "" }
}

/// What the middle layer is called, and whether it turns as the bottom does.
fn slice_name(body: &Body, axis: &Axis) -> Option<(&'static str, bool)> {
    Some(match box_face(body, &axis.top)? {
        "R" => ("M", true),
        "U" => ("E", true),
        _ => ("S", false),
    })
}

fn keeps(motion: &Isometry, body: &Body, axes: &[Axis]) -> Option<Perm> {
    let faces = body.face_images(motion)?;
    let keeps_cuts = axes.iter().all(|axis| axis.arrival(motion, axes).is_some());
    keeps_cuts.then(|| Perm::from_images(&faces))
}

/// A rotation about each face and each axis that is cut, where one keeps the cuts, and then any
/// that are needed to make all the others.
pub(super) fn rotations(body: &Body, axes: &[Axis]) -> Vec<(Isometry, Named)> {
    let named = axes.iter().flat_map(|axis| [&axis.top].into_iter().chain(&axis.bottom));
    let is_cut = |end: &End| named.clone().any(|named| named.faces == end.faces);
    let (mut rotations, mut shuffles, mut done) = (Vec::new(), Vec::new(), Vec::new());
    let is_wanted = |end: &End| end.feature == Feature::Face || is_cut(end);
    for end in body.ends.iter().sorted_by_key(|end| (!is_cut(end), !is_wanted(end))) {
        let opposite = body.end_toward(-end.direction);
        done.push(&end.faces);
        let found = body.orders(end.direction).find_map(|order| {
            let turn = Isometry::turn(end.direction, order);
            Some((order, turn, keeps(&turn, body, axes)?))
        });
        let Some((order, turn, shuffle)) = found else { continue };
        let is_known = || {
            closure(body.distances.len(), &shuffles, ROTATIONS)
                .is_some_and(|g| g.contains(&shuffle))
        };
        if opposite.is_some_and(|other| done.contains(&&other.faces))
            || !is_wanted(end) && is_known()
        {
            continue;
        }
        shuffles.push(shuffle);
        // A tetrahedron that turns at its vertices may call one of them R, as the Pyraminx does.
        let opposite = opposite.filter(|other| other.feature == end.feature || is_cut(other));
        let mut names = rotation_names(body, end, opposite);
        names.iter_mut().for_each(|(name, _)| name.push_str(half_mark(body, end, order)));
        let heights = -body.reach(-end.direction)..body.reach(end.direction);
        let spin = Spin { axis: end.direction, degrees: 360.0 / order as f64, heights };
        let name = names.remove(0).0;
        let other_names = OtherNames { aliases: names, families: Vec::new() };
        rotations.push((turn, Named { name, other_names, spin }));
    }
    rotations.sort_by_key(|(_, named)| ["x", "y", "z"].map(|name| !named.name.starts_with(name)));
    rotations
}

/// `x`, `y` and `z` turn as R, U and F do. They are a box's usual names, and aliases elsewhere.
fn rotation_names(body: &Body, end: &End, opposite: Option<&End>) -> Vec<(String, i64)> {
    let mut names = Vec::new();
    for (end, amount) in [(end, 1)].into_iter().chain(opposite.map(|other| (other, -1))) {
        let spellings = body.spellings(end);
        let letter = ["R", "U", "F"].iter().position(|&face| face == spellings[0]);
        names.extend(spellings.iter().map(|name| (format!("{name}v"), amount)));
        let at = if box_face(body, end).is_some() { 0 } else { names.len() };
        if let Some(letter) = letter {
            names.insert(at, (["x", "y", "z"][letter].to_owned(), amount));
        }
    }
    names
}

/// A reflection that keeps the solid and its cuts.
pub(super) fn mirror(body: &Body, axes: &[Axis]) -> Option<Isometry> {
    body.reflections().find(|reflection| keeps(reflection, body, axes).is_some())
}
