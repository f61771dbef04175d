//! What the definition of a move comes to: what it does, and which pieces it carries.

use puzzlec_base::{Diagnostic, Span};
use puzzlec_group::Perm;

use super::guarded::with_cases;
use crate::puzzle::{Algebra, Case, Cases, Move, MoveKind, Power, Sequence, Term};

#[derive(Clone)]
pub(in crate::compile) struct Effect {
    pub perm: Perm,
    /// For each sticker that ends where it began, whether it is carried all the same, as a face
    /// turn carries its centre. Two carryings cancel: `R L' x'` turns no centre of R or L.
    pub idle: Vec<bool>,
    pub reflects: bool,
}

impl Effect {
    pub fn into_move(self, kind: MoveKind, name: &Span) -> Result<Move, Diagnostic> {
        let text = name.text();
        let (message, hint) = match (kind, self.reflects) {
            (MoveKind::Move, true) => (
                format!("the move `{text}` leaves the puzzle reflected"),
                "use a mirror in pairs: `[m: R]` is the mirror image of `R`",
            ),
            (MoveKind::Rotation, true) => (
                format!("the rotation `{text}` is a reflection"),
                "declare it as a `mirror`, or check its faces",
            ),
            (MoveKind::Mirror, false) => (
                format!("the mirror `{text}` is not a reflection"),
                "declare it as a `rotation`, or check its faces",
            ),
            _ => {
                let carried = self.idle.iter().enumerate().map(|(sticker, &idle)| {
                    idle || kind != MoveKind::Move || self.perm.image(sticker) != sticker
                });
                let carried = carried.collect();
                let cases = vec![Case::unguarded(self.perm)];
                return Ok(Move::new(text, kind, cases, carried));
            }
        };
        let label =
            if self.reflects { "turns clockwise into anticlockwise" } else { "keeps clockwise" };
        Err(Diagnostic::new(message).label(name, format!("this {label}")).hint(hint))
    }
}

/// A sequence whose moves have all been evaluated, with no mistake.
#[derive(Clone, Copy)]
pub(in crate::compile) struct Resolved<'a> {
    sequence: &'a Sequence,
    moves: &'a dyn Fn(usize) -> Option<&'a Move>,
    stickers: usize,
}

impl<'a> Resolved<'a> {
    pub fn new(
        sequence: &'a Sequence,
        moves: &'a dyn Fn(usize) -> Option<&'a Move>,
        stickers: usize,
    ) -> Option<Self> {
        let is_sound = sequence.written().iter().all(|power| moves(power.base).is_some());
        is_sound.then_some(Self { sequence, moves, stickers })
    }

    /// What it does to the solved puzzle, unless a guard blocks it.
    pub fn position(mut self) -> Option<Perm> {
        if !self.is_guarded() {
            return Some(self.sequence.evaluate(&mut self).perm);
        }
        let solved = Perm::identity(self.stickers);
        self.cases()?.into_iter().find(|case| case.guard.allows(&solved)).map(|case| case.perm)
    }

    /// The move that it defines.
    pub fn into_move(mut self, kind: MoveKind, name: &Span) -> Result<Move, Diagnostic> {
        let mut made = self.sequence.evaluate(&mut self).into_move(kind, name)?;
        // Another name for a turn is the same turn in space.
        if let [Term::Power(power)] = self.sequence.0[..] {
            made.spin = self.base(power.base).spin.as_ref().map(|spin| spin.times(power.amount));
        }
        if !self.is_guarded() {
            return Ok(made);
        } else if kind != MoveKind::Move {
            return Err(Diagnostic::new("a rotation or a mirror cannot be made of guarded moves")
                .label(name, "this could be blocked")
                .hint("write it with its cycles"));
        }
        let first = made.cases.swap_remove(0).perm;
        made.cases = self.cases().ok_or_else(|| {
            Cases::too_many(name.text(), self.stickers).label(name, "declared here")
        })?;
        for (sticker, carried) in made.carried.iter_mut().enumerate() {
            let is_idle = *carried && first.image(sticker) == sticker && made.cases.len() == 1;
            *carried = is_idle || made.cases.iter().any(|case| case.perm.image(sticker) != sticker);
        }
        with_cases(made, name)
    }

    fn base(&self, index: usize) -> &'a Move {
        (self.moves)(index).expect("it was seen to be there")
    }

    fn is_guarded(&self) -> bool {
        self.sequence.written().iter().any(|power| self.base(power.base).is_guarded())
    }

    fn cases(&self) -> Option<Vec<Case>> {
        self.sequence.evaluate(&mut Cases::new(self.stickers, &|base| &self.base(base).cases))
    }
}

impl Algebra for Resolved<'_> {
    type Value = Effect;

    fn identity(&mut self) -> Effect {
        let perm = Perm::identity(self.stickers);
        Effect { perm, idle: vec![false; self.stickers], reflects: false }
    }

    fn power(&mut self, power: Power) -> Effect {
        let base = self.base(power.base);
        let perm = base.perm().power(power.amount);
        let idle = (0..self.stickers).map(|s| base.carried[s] && perm.image(s) == s).collect();
        Effect { perm, idle, reflects: base.kind == MoveKind::Mirror && power.amount % 2 != 0 }
    }

    fn then(&mut self, mut first: Effect, next: &Effect) -> Effect {
        for (sticker, idle) in first.idle.iter_mut().enumerate() {
            *idle ^= next.idle[first.perm.image(sticker)];
        }
        first.perm.append(&next.perm);
        first.reflects ^= next.reflects;
        first
    }

    fn inverse(&mut self, effect: &Effect) -> Effect {
        let idle = effect.perm.carry(&effect.idle);
        Effect { perm: effect.perm.inverse(), idle, reflects: effect.reflects }
    }
}
