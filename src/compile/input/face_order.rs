//! Facelets whose faces are in another order than the definition's.
//!
//! Tools differ on that order, and a string in the wrong one shows a dozen pieces that do not exist.
//! So before such a string is called impossible, its faces are dealt out again by backtracking: each
//! stretch of it goes on some face, as long as every slot can still show a real piece.

use itertools::{EitherOrBoth, Itertools};
use puzzlec_base::{Diagnostic, mistake};

use crate::puzzle::{Face, FaceNames, Facelet, Puzzle};

/// The search gives up after this many stretches have been tried, some tenths of a second.
const TRIES: usize = 20_000;
/// The tries that working out a colour scheme counts for.
const SCHEME_TRIES: usize = 20;
/// The pieces that are lost when two stickers are exchanged.
const SLIP: usize = 2;

impl Puzzle {
    /// Whether the facelets show every piece once, however it is twisted.
    pub(super) fn shows_each_piece(&self, layout: &[Facelet], shown: &[Face]) -> bool {
        shown.len() == layout.len() && self.missing_pieces(layout, shown) == 0
    }

    fn missing_pieces(&self, layout: &[Facelet], shown: &[Face]) -> usize {
        let piece = |slot: &Vec<usize>, faces: &[Face]| {
            let mut sides = slot.iter().map(|&at| faces[at]).collect_vec();
            let turned = |_| {
                sides.rotate_left(1);
                sides.clone()
            };
            (layout[slot[0]].orbit, slot.iter().map(turned).min())
        };
        let (slots, solved) = (slots(layout), self.faces_of(layout));
        let pieces = |faces| slots.iter().map(move |slot| piece(slot, faces)).sorted();
        let matched = pieces(&solved).merge_join_by(pieces(shown), Ord::cmp);
        matched.filter(EitherOrBoth::is_left).count()
    }

    fn faces_of(&self, layout: &[Facelet]) -> Vec<Face> {
        layout.iter().map(|at| self.orbits[at.orbit].pieces[at.slot].faces[at.side]).collect()
    }

    /// Refuses facelets that make a position only with their faces in another order. Each of
    /// `written` is a face, or an index into the `colours`.
    pub(super) fn check_face_order(
        &self,
        layout: &[Facelet],
        written: &[usize],
        colours: Option<&[&str]>,
    ) -> Result<(), Diagnostic> {
        let solved = self.faces_of(layout);
        let shares = |marks: &[usize]| marks.iter().counts().into_values().sorted();
        let mut search = Search {
            puzzle: self,
            layout,
            colours,
            slots: slots(layout),
            shown: written.iter().copied().map(Some).collect(),
            solved,
            order: Vec::new(),
            tries: 0,
        };
        // On a puzzle that is nearly solved, another order may explain a slip by chance.
        let is_slip = search.missing().is_some_and(|missing| missing <= SLIP);
        if is_slip || !shares(written).eq(shares(&search.solved)) {
            return Ok(());
        }
        search.shown.fill(None);
        if !search.extend(written) {
            return Ok(());
        }
        let names = FaceNames::of(self.solid.as_ref()).0;
        let found = search.order.iter().map(|&face| names[face]).join(" ");
        let wanted = search.solved.iter().dedup().map(|&face| names[face]).join(" ");
        Err(mistake!("the faces seem to be in the order {found}").hint(format!(
            "write them in the order {wanted}, or say `facelets {found}` in the definition"
        )))
    }
}

/// For each slot, where its sides are in the layout.
fn slots(layout: &[Facelet]) -> Vec<Vec<usize>> {
    let place = |at: usize| (layout[at].orbit, layout[at].slot);
    let sides = (0..layout.len()).sorted_by_key(|&at| (place(at), layout[at].side)).collect_vec();
    sides.chunk_by(|&a, &b| place(a) == place(b)).map(Vec::from).collect()
}

struct Search<'a> {
    puzzle: &'a Puzzle,
    layout: &'a [Facelet],
    colours: Option<&'a [&'a str]>,
    slots: Vec<Vec<usize>>,
    /// The face that each facelet lies on.
    solved: Vec<Face>,
    /// What each facelet shows, once its face has a stretch of the text.
    shown: Vec<Option<usize>>,
    /// The face of each stretch so far.
    order: Vec<Face>,
    tries: usize,
}

impl Search<'_> {
    /// Deals the rest of the text to the faces that are left. Says whether that made a position.
    fn extend(&mut self, rest: &[usize]) -> bool {
        if rest.is_empty() {
            self.tries += SCHEME_TRIES;
            return self.missing() == Some(0);
        }
        let faces = self.solved.iter().copied().dedup_with_count();
        let faces = faces.scan(0, |end, (count, face)| {
            *end += count;
            Some((face, *end - count..*end))
        });
        // Where several orders fit, the likeliest has the most facelets on their own faces.
        let strays = |face: Face, count: usize| {
            rest[..count].iter().filter(|&&mark| self.colours.is_none() && mark != face).count()
        };
        let left = faces.filter(|(face, _)| !self.order.contains(face));
        for (face, places) in left.sorted_by_key(|(face, places)| strays(*face, places.len())) {
            self.tries += 1;
            if self.tries > TRIES {
                break;
            }
            let (stretch, rest) = rest.split_at(places.len());
            places.clone().zip(stretch).for_each(|(at, &mark)| self.shown[at] = Some(mark));
            self.order.push(face);
            let mut touched =
                self.slots.iter().filter(|it| it.iter().any(|at| places.contains(at)));
            if touched.all(|slot| self.may_be_real(slot)) && self.extend(rest) {
                return true;
            }
            self.order.pop();
            self.shown[places].fill(None);
        }
        false
    }

    fn may_be_real(&self, slot: &[usize]) -> bool {
        let sides = slot.iter().map(|&at| self.shown[at]);
        if self.colours.is_some() {
            return sides.flatten().all_unique();
        }
        let orbit = &self.puzzle.orbits[self.layout[slot[0]].orbit];
        orbit.stickers().any(|sticker| {
            let mut sides = sides.clone().enumerate();
            sides.all(|(side, face)| face.is_none_or(|it| it == orbit.colour_beside(sticker, side)))
        })
    }

    /// How many pieces are nowhere to be seen. `None` if no colour scheme fits.
    fn missing(&self) -> Option<usize> {
        let scheme = self.colours.map(|names| self.puzzle.scheme(self.layout, &self.shown, names));
        let scheme = scheme.transpose().ok()?;
        let face = |&mark: &usize| scheme.as_ref().map_or(mark, |(scheme, _)| scheme[mark]);
        let faces = self.shown.iter().flatten().map(face).collect_vec();
        Some(self.puzzle.missing_pieces(self.layout, &faces))
    }
}
