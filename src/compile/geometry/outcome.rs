//! All that the cuts yield, in the form that the rest of the compiler asks for.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span};
use puzzlec_group::{Perm, Point};

use super::axes::Axis;
use super::body::{Body, Isometry};
use super::motions::{self, Block, Named};
use super::names::Kind;
use super::stickers::Stickers;
use crate::compile::pieces::{Pieces, Place};
use crate::compile::scope::Scope;
use crate::puzzle::{Case, Face, Frame, Move, MoveKind, Orbit, OtherNames, Shape, limits};

/// The pieces and motions of a cut solid.
pub(in crate::compile) struct Geometry {
    stickers: Stickers,
    /// For each axis: a turn of the whole puzzle about it, that turn undone, and each sticker's layer.
    turns: Vec<(Perm, Perm, Vec<u8>)>,
    motions: Vec<(Made, Option<Named>)>,
}

enum Made {
    Block(Block),
    Whole(MoveKind, Perm),
}

impl Geometry {
    pub(super) fn new(
        body: Body,
        axes: Vec<Axis>,
        scope: &Scope,
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let (rotations, mirror) = (motions::rotations(&body, &axes), motions::mirror(&body, &axes));
        let symmetries = rotations.iter().map(|(turn, _)| *turn).chain(mirror).collect_vec();
        let stickers = Stickers::new(body, axes, &symmetries, scope, mistakes)?;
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
        let turn = |(index, axis): (usize, &Axis)| {
            let turn = shuffle(Isometry::turn(axis.top.direction, axis.order))?;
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

    /// Each move, rotation and mirror: its name, its kind and its other names.
    pub(super) fn names(&self) -> impl Iterator<Item = (&str, MoveKind, Option<&OtherNames>)> {
        self.motions.iter().enumerate().map(|(index, (_, named))| {
            (self.name(index), self.kind(index), named.as_ref().map(|named| &named.other_names))
        })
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
    Perm::from_images(&images)
}
