//! Laying the pieces out in orbits, and what a motion of the solid does to their stickers.
//!
//! An orbit is the pieces that the puzzle's rotations and mirror take to one another. A move turns
//! each piece as some rotation does, so it keeps every piece in its orbit.

use std::collections::HashMap;

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, mistake, suggest};
use puzzlec_group::{Perm, orbits};

use super::axes::Axis;
use super::body::{Body, Isometry};
use super::cells::{self, Cells, Side};
use super::names::{self, Kind};
use super::{is_near, rounded};
use crate::compile::pieces::Place;
use crate::compile::scope::Scope;
use crate::puzzle::{Facelet, Orbit, Piece, Shape, limits};

/// The pieces of a cut solid.
pub(super) struct Stickers {
    pub body: Body,
    pub axes: Vec<Axis>,
    cells: Cells,
    pub orbits: Vec<Orbit>,
    /// Each orbit's kind, and whether its pieces are marked so as to show their twist.
    pub traits: Vec<(Kind, bool)>,
    /// Each cell's orbit and place in it, and its stickers. `None` if it is hidden.
    slots: Vec<Option<(Place, Vec<Side>)>>,
}

/// An orbit, before the file has had its say.
struct Class {
    kind: Kind,
    cells: Vec<usize>,
    stem: &'static str,
    name: String,
}

impl Stickers {
    /// `symmetries` must generate all the motions that keep the solid and its cuts.
    pub fn new(
        body: Body,
        axes: Vec<Axis>,
        symmetries: &[Isometry],
        scope: &Scope,
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let cells = mistakes.keep(cells::dissect(&body, &axes))?;
        let pieces = names::pieces(&cells, &body, &axes);
        let slots = vec![None; cells.len()];
        let mut made = Self { body, axes, cells, orbits: Vec::new(), traits: Vec::new(), slots };
        let classes = mistakes.keep(made.classes(&pieces, symmetries))?;
        let hidden = choose(&scope.hidden, &classes, mistakes);
        let marked = scope.twist_shown.iter().map(|line| match &line.value[..] {
            [] => Some(vec![true; classes.len()]),
            names => choose(names, &classes, mistakes),
        });
        let (marked, hidden) = (all(marked)?, hidden?);
        for (index, class) in classes.iter().enumerate().filter(|&(index, _)| !hidden[index]) {
            made.add(class, &pieces, marked.iter().any(|line| line[index]));
        }
        if made.count() > limits::STICKERS {
            mistakes.add(cells::too_many_stickers(&made.axes[0]));
            return None;
        } else if made.orbits.is_empty() {
            mistakes.add(
                Diagnostic::new("every piece is hidden")
                    .label(&scope.hidden[0], "this leaves nothing to solve")
                    .hint("keep at least one orbit"),
            );
            return None;
        }
        Some(made)
    }

    fn classes(
        &self,
        pieces: &[(Piece, Kind)],
        symmetries: &[Isometry],
    ) -> Result<Vec<Class>, Diagnostic> {
        let shuffle = |motion| {
            let images = self.cell_images(motion).ok_or_else(|| self.irregular())?;
            Ok(Perm::from_images(&images))
        };
        let shuffles: Vec<Perm> = symmetries.iter().map(shuffle).try_collect()?;
        let orbit = orbits(pieces.len(), &shuffles);
        let sorted = (0..pieces.len()).sorted_by_cached_key(|&cell| {
            let Piece { faces, locators, layers, .. } = &pieces[cell].0;
            (self.body.ranks(faces), self.body.ranks(locators), layers)
        });
        let classes = sorted.into_group_map_by(|&cell| orbit[cell]).into_values();
        // Orbits of one kind are numbered from the outside in.
        let classes = classes.sorted_by_cached_key(|cells| {
            let (piece, kind) = &pieces[cells[0]];
            (*kind, &piece.layers, rounded(-self.cells[cells[0]].centre.length()), cells[0])
        });
        let classes = classes.collect_vec();
        if !classes.iter().all(|cells| cells.iter().map(|&cell| &pieces[cell].0.name).all_unique())
        {
            return Err(self.irregular());
        }
        let kinds = classes.iter().map(|cells| pieces[cells[0]].1).collect_vec();
        let class = |(cells, kind, (stem, name))| Class { kind, cells, stem, name };
        Ok(itertools::izip!(classes, kinds.clone(), names::orbits(&kinds)).map(class).collect())
    }

    fn add(&mut self, class: &Class, named: &[(Piece, Kind)], is_marked: bool) {
        let (solid, mut pieces, mut twist) = (&self.body.solid, Vec::new(), 1);
        for &cell in &class.cells {
            let mut sides = self.cells[cell].sides(&self.body);
            let faces = sides.iter().map(|side| side.face).collect_vec();
            if is_marked && class.kind == Kind::Center && faces.len() == 1 {
                let toward = |&other| Side { face: faces[0], pointer: solid.normal(other) };
                sides = solid.ring(faces[0]).iter().map(toward).collect();
            }
            twist = sides.len();
            let place = Place { orbit: self.orbits.len(), piece: pieces.len(), twist: 0 };
            self.slots[cell] = Some((place, sides));
            pieces.push(Piece { faces, ..named[cell].0.clone() });
        }
        let (name, first_sticker) = (class.name.clone(), self.count());
        self.orbits.push(Orbit { name, twist, first_sticker, pieces });
        self.traits.push((class.kind, is_marked));
    }

    pub fn count(&self) -> usize {
        self.orbits.last().map_or(0, |orbit| orbit.stickers().end)
    }

    fn cell_images(&self, motion: &Isometry) -> Option<Vec<usize>> {
        cells::images(&self.cells, motion, &self.body, &self.axes)
    }

    /// What `motion` does to the stickers. `None` unless it keeps the solid and its cuts, and the
    /// order of each piece's stickers, which a reflection reverses.
    pub fn shuffle(&self, motion: &Isometry) -> Option<Perm> {
        let mut images = vec![0; self.count()];
        for (slot, image) in self.slots.iter().zip(self.cell_images(motion)?) {
            let Some((from, sides)) = slot else { continue };
            let (to, arrivals) = self.slots[image].as_ref()?;
            let pointers = sides.iter().map(|side| motion.image(side.pointer)).collect_vec();
            let start = arrivals.iter().position(|side| is_near(side.pointer, pointers[0]))?;
            let orbit = &self.orbits[from.orbit];
            for (step, &pointer) in pointers.iter().enumerate() {
                let twist = start + if motion.reflects() { orbit.twist - step } else { step };
                is_near(arrivals[twist % orbit.twist].pointer, pointer).then_some(())?;
                images[orbit.sticker(from.piece, step)] = orbit.sticker(to.piece, twist);
            }
        }
        Some(Perm::from_images(&images))
    }

    /// The layer of `axis` that each sticker is in.
    pub fn layers(&self, axis: usize) -> Vec<u8> {
        let mut layers = vec![0; self.count()];
        for (address, slot) in self.cells.keys().zip(&self.slots) {
            if let Some((place, _)) = slot {
                layers[self.orbits[place.orbit].stickers_of(place.piece)]
                    .fill(address.layers[axis]);
            }
        }
        layers
    }

    /// The sets of stickers that read the same, and that `rotations` take to each other's places.
    /// The two wings of an edge read the same too, but one fits only where the other is flipped.
    pub fn alike(&self, rotations: &[Perm]) -> Vec<Vec<Place>> {
        let piece_orbit = orbits(self.count(), rotations);
        let mut sets: HashMap<_, Vec<Place>> = HashMap::new();
        for (place, sides) in self.slots.iter().flatten() {
            let mut reading = sides.iter().map(|side| side.face).collect_vec();
            for twist in (0..sides.len()).filter(|_| !self.traits[place.orbit].1) {
                let sticker = self.orbits[place.orbit].sticker(place.piece, twist);
                let set = sets.entry((piece_orbit[sticker], reading.clone())).or_default();
                set.push(Place { twist, ..*place });
                reading.rotate_left(1);
            }
        }
        sets.into_values().filter(|set| set.len() > 1).collect()
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for (cell, slot) in self.cells.values().zip(&self.slots) {
            for shape in &cell.shapes {
                let facelet = slot.as_ref().and_then(|(place, sides)| {
                    let side = sides.iter().position(|side| side.face == shape.face)?;
                    Some(Facelet { orbit: place.orbit, slot: place.piece, side })
                });
                shapes.push(Shape { facelet, ..shape.clone() });
            }
        }
        shapes
    }

    /// The pieces lack a symmetry that the cuts have. Only depths that nearly agree can do that.
    pub fn irregular(&self) -> Diagnostic {
        Diagnostic::new("these cuts make pieces that do not fit each other's places")
            .label(&self.axes[0].span, "some cuts come very close without meeting")
            .hint("write each depth as a fraction, like `1/3`, or to 12 digits")
    }
}

/// For each class, whether one of `names` means it. `wings` means `wings1` and `wings2`.
fn choose(names: &[Span], classes: &[Class], mistakes: &mut Mistakes) -> Option<Vec<bool>> {
    let means = |name: &Span, class: &Class| [class.stem, &class.name].contains(&name.text());
    let check = |name: &Span| {
        classes.iter().find(|class| means(name, class)).ok_or_else(|| {
            mistake!("the cuts make no orbit named `{}`", name.text())
                .label(name, "not one of theirs")
                .hint(suggest(name.text(), "orbits", classes.iter().map(|class| &*class.name)))
        })
    };
    all(names.iter().map(|name| mistakes.keep(check(name))))?;
    Some(classes.iter().map(|class| names.iter().any(|name| means(name, class))).collect())
}
