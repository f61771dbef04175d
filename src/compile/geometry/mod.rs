//! Puzzles made by cutting a solid.
//!
//! The planes of the `cut` lines are gathered by axis ([`axes`]) and divide the surface into pieces
//! ([`cells`]), which are named ([`names`]) and laid out in orbits ([`stickers`]). A move
//! ([`motions`]) does to some layers what a rotation does to the whole.
//!
//! Floating point only decides which layers each polygon is in. After that a piece is its list of
//! layers, and a motion finds its image exactly, by permuting the list.
//!
//! What the cuts yield enters the scope as if from a file that this one uses, so the file's own
//! declarations replace it or add to it.

mod axes;
mod body;
mod cells;
mod motions;
mod names;
mod stickers;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use itertools::Itertools;

use super::orbits::{all, solid_named};
use super::pieces::{Pieces, Place};
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Mistakes, Span};
use crate::group::{Perm, Point};
use crate::puzzle::vector::{Vector, add, length};
use crate::puzzle::{Case, Face, Frame, Move, MoveKind, Orbit, OtherNames, Shape, limits};
use crate::syntax::tree::{self, Declaration, MetricRule, Motion, Spanned};
use body::Body;
use motions::{Block, Named};
use names::Kind;
use stickers::Stickers;

/// A plane this close to a point goes through it. Depths need 10 digits or more to meet.
const SNAP: f64 = 1e-9;
/// Figures this close are equal. It is above what snapping can add up to, and below a sticker's width.
const NEAR: f64 = 1e-7;

fn is_near(a: Vector, b: Vector) -> bool {
    length(add(a, b, -1.0)) < NEAR
}

/// A key to sort by, in which near figures tie.
fn rounded(figure: f64) -> i64 {
    (figure / NEAR).round() as i64
}

/// All that the cuts yield.
pub(super) struct Geometry {
    stickers: Stickers,
    /// For each axis: a turn of the whole puzzle about it, that turn undone, and each sticker's layer.
    turns: Vec<(Perm, Perm, Vec<u8>)>,
    motions: Vec<(Made, Option<Named>)>,
}

enum Made {
    Block(Block),
    Whole(MoveKind, Perm),
}

/// Makes the cuts, if there are any, and declares what they yield. `None` after a mistake, since
/// names would then be missing.
pub(super) fn cut(scope: &mut Scope, mistakes: &mut Mistakes) -> Option<()> {
    let Some(first) = scope.cuts.first().map(|cut| cut.span.clone()) else {
        let strays = scope.hidden.iter().chain(scope.twist_shown.iter().map(|line| &line.span));
        strays.take(1).for_each(|span| mistakes.add(nothing_is_cut(span)));
        return Some(());
    };
    let Some(solid) = &scope.solid else {
        mistakes.add(
            Diagnostic::new("there is no solid to cut")
                .label(&first, "this needs one")
                .hint("add a line such as `solid cube`"),
        );
        return None;
    };
    let body = body(solid.body.as_ref()?, mistakes)?;
    let axes = axes::gather(&scope.cuts, &body, mistakes)?;
    let geometry = Geometry::new((body, axes), scope, mistakes)?;
    for orbit in geometry.orbits() {
        if let Some(declared) = scope.orbits.shift_remove(&orbit.name) {
            mistakes.add(
                Diagnostic::new(format!("the cuts already make an orbit named `{}`", orbit.name))
                    .label(&declared.name, "declared again here")
                    .hint(format!("write `hide {0}` or `show twist {0}` to change it", orbit.name)),
            );
        }
    }
    geometry.declare(scope, &first);
    scope.geometry = Some(geometry);
    Some(())
}

/// The other names of the scope's first moves, which are those of the cuts. A move that replaces
/// one takes its place in the families, but `3L` would be no name for it.
pub(super) fn other_names(scope: &Scope) -> impl Iterator<Item = OtherNames> {
    let motions = scope.geometry.iter().flat_map(|geometry| &geometry.motions);
    motions.zip(scope.moves.values()).map(|((_, named), (kind, declared))| {
        let names = named.as_ref().map(|named| named.other_names.clone()).unwrap_or_default();
        match (kind, &declared.body) {
            (_, Some(Motion::Cut(_))) => names,
            (MoveKind::Move, _) => OtherNames { aliases: Vec::new(), ..names },
            _ => OtherNames::default(),
        }
    })
}

fn nothing_is_cut(span: &Span) -> Diagnostic {
    Diagnostic::new("`hide` and `show` are for pieces that cuts make")
        .label(span, "there is no `cut` line")
        .hint("where pieces are listed, leave their orbit out, or give it a `twist`")
}

fn body(written: &tree::Solid, mistakes: &mut Mistakes) -> Option<Body> {
    let solid = mistakes.keep(solid_named(written))?;
    let Some(sides) = &written.proportions else { return Some(Body::new(solid, None)) };
    let longest = sides.iter().map(|side| side.value).fold(0.0, f64::max);
    let check = |side: &Spanned<f64>| {
        if side.value > 0.0 && longest / side.value <= limits::PROPORTION {
            return Ok(side.value);
        }
        Err(Diagnostic::new("this side of the cuboid is too short")
            .label(&side.span, format!("this is {}", side.value))
            .hint(format!(
                "each must be above 0, and at least 1/{} of the longest",
                limits::PROPORTION
            )))
    };
    let sides = all(sides.iter().map(|side| mistakes.keep(check(side))))?;
    Some(Body::new(solid, sides.try_into().ok()))
}

impl Geometry {
    fn new(
        (body, axes): (Body, Vec<axes::Axis>),
        scope: &Scope,
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let (rotations, mirror) = (motions::rotations(&body, &axes), motions::mirror(&body, &axes));
        let symmetries = rotations.iter().map(|(turn, _)| *turn).chain(mirror).collect_vec();
        let stickers = Stickers::new((body, axes), &symmetries, scope, mistakes)?;
        let Stickers { body, axes, .. } = &stickers;
        let blocks: usize = axes.iter().map(|axis| axis.layers() * (axis.layers() + 1) / 2).sum();
        let limit = limits::permutations(limits::MOVES, stickers.count());
        if blocks + symmetries.len() > limit {
            mistakes.add(
                Diagnostic::new("the cuts make too many moves")
                    .label(&axes[0].span, "every block of layers is a move")
                    .hint(format!("the limit for a puzzle of this size is {limit}")),
            );
            return None;
        }

        let shuffle = |motion| stickers.shuffle(&motion).ok_or_else(|| stickers.irregular());
        let turn = |(index, axis): (usize, &axes::Axis)| {
            let turn = shuffle(body::Isometry::turn(axis.top.direction, axis.order))?;
            Ok((turn.clone(), turn.inverse(), stickers.layers(index)))
        };
        let turns = mistakes.keep(axes.iter().enumerate().map(turn).try_collect())?;
        let blocks = motions::blocks(body, axes).into_iter();
        let mut motions =
            blocks.map(|(block, named)| (Made::Block(block), Some(named))).collect_vec();
        for (turn, named) in rotations {
            motions.push((
                Made::Whole(MoveKind::Rotation, mistakes.keep(shuffle(turn))?),
                Some(named),
            ));
        }
        let mirror = mirror.and_then(|reflection| stickers.shuffle(&reflection));
        motions.extend(mirror.map(|perm| (Made::Whole(MoveKind::Mirror, perm), None)));
        Some(Self { stickers, turns, motions })
    }

    /// Puts the moves before the file's own, and gives a file with no metric its two.
    fn declare(&self, scope: &mut Scope, place: &Span) {
        if scope.metrics.is_empty() {
            let own = scope.moves.values().filter(|(kind, _)| *kind == MoveKind::Move);
            let list = own.map(|(_, declared)| declared.name.clone());
            let list = list.chain([place.spelled(motions::OUTER_BLOCKS)]).collect_vec();
            let rules =
                [("htm", MetricRule::Powers(list.clone())), ("qtm", MetricRule::Steps(list))];
            for (name, rule) in rules {
                let body = Some(tree::Metric { rule, free: Vec::new() });
                scope.metrics.insert(name.into(), Declaration { name: place.spelled(name), body });
            }
        }
        let declared = (0..self.motions.len()).map(|index| {
            let name = self.name(index);
            let declared =
                Declaration { name: place.spelled(name), body: Some(Motion::Cut(index)) };
            (name.to_owned(), (self.kind(index), declared))
        });
        let mut moves: IndexMap<_, _> = declared.collect();
        moves.extend(std::mem::take(&mut scope.moves));
        scope.moves = moves;
    }

    fn name(&self, index: usize) -> &str {
        self.motions[index].1.as_ref().map_or("m", |named| &named.name)
    }

    fn kind(&self, index: usize) -> MoveKind {
        match self.motions[index].0 {
            Made::Block(_) => MoveKind::Move,
            Made::Whole(kind, _) => kind,
        }
    }

    pub fn orbits(&self) -> &[Orbit] {
        &self.stickers.orbits
    }

    /// A move, rotation or mirror of the cuts, on a puzzle that may have further pieces.
    pub fn make(&self, index: usize, pieces: &Pieces) -> Move {
        let (made, named) = &self.motions[index];
        let (perm, carried) = match made {
            Made::Whole(kind, perm) => {
                (extended(perm, *kind == MoveKind::Mirror, pieces), vec![true; pieces.stickers()])
            }
            Made::Block(block) => {
                let (forward, backward, layers) = &self.turns[block.axis];
                let turn = if block.is_from_bottom { backward } else { forward };
                let mut carried =
                    layers.iter().map(|&l| block.layers.contains(&l.into())).collect_vec();
                carried.resize(pieces.stickers(), false);
                let image = |sticker| if carried[sticker] { turn.image(sticker) } else { sticker };
                (Perm::from_fn(carried.len(), image), carried)
            }
        };
        let made =
            Move::new(self.name(index), self.kind(index), vec![Case::unguarded(perm)], carried);
        Move { spin: named.as_ref().map(|named| named.spin.clone()), ..made }
    }

    /// What the rigid motion that takes each face to its `image` does. `span` is where it is written.
    pub fn motion(&self, image: &[Face], span: &Span, pieces: &Pieces) -> Result<Perm, Diagnostic> {
        let motion = self.stickers.body.motion_of(image);
        let perm = self.stickers.shuffle(&motion);
        perm.map(|perm| extended(&perm, motion.reflects(), pieces)).ok_or_else(|| {
            Diagnostic::new("this motion does not take every piece to the place of another")
                .label(span, "it changes the puzzle's shape or its cuts")
                .hint("`puzzlec check` lists the rotations that the cuts give")
        })
    }

    /// The centres of the faces, if only the middle layers can take them out of their places.
    pub fn frame(&self) -> Frame {
        let outer = self.motions.iter().filter_map(|motion| match motion {
            (Made::Block(block), Some(named)) => {
                named.other_names.families.contains(&motions::OUTER_BLOCKS).then_some(block)
            }
            _ => None,
        });
        let stays = |orbit: &Orbit, block: &Block| {
            let (turn, _, layers) = &self.turns[block.axis];
            let carried = orbit.stickers().filter(|&s| block.layers.contains(&layers[s].into()));
            carried.into_iter().all(|s| orbit.locate(turn.image(s)).0 == orbit.locate(s).0)
        };
        let orbits = self.orbits().iter().zip(&self.stickers.traits);
        let centres = orbits.filter(|(_, (kind, _))| *kind == Kind::Center).map(|(orbit, _)| orbit);
        let fixed = centres.filter(|orbit| outer.clone().all(|block| stays(orbit, block)));
        Frame::Pieces(fixed.flat_map(Orbit::stickers).map(|sticker| sticker as Point).collect())
    }

    /// The sets of stickers that look the same.
    pub fn alike(&self) -> Vec<Vec<Place>> {
        let rotations = self.motions.iter().filter_map(|(made, _)| match made {
            Made::Whole(MoveKind::Rotation, perm) => Some(perm.clone()),
            _ => None,
        });
        self.stickers.alike(&rotations.collect_vec())
    }

    pub fn shapes(&self) -> Vec<Shape> {
        self.stickers.shapes()
    }
}

/// A motion of the cut pieces, which leaves the file's own where they are.
fn extended(perm: &Perm, reflects: bool, pieces: &Pieces) -> Perm {
    let mut images = perm.images().iter().map(|&image| usize::from(image)).collect_vec();
    for orbit in pieces.orbits.iter().filter(|orbit| orbit.first_sticker >= perm.degree()) {
        let image = |(piece, twist)| {
            orbit.sticker(piece, if reflects { orbit.twist - twist } else { twist })
        };
        images.extend(orbit.stickers().map(|sticker| image(orbit.locate(sticker))));
    }
    Perm::from_fn(images.len(), |sticker| images[sticker])
}
