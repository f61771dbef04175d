//! Choosing the parity alg's target while tracing, as Xi Lu describes it in `bld-scr`.
//!
//! The solver knows the parity alg for a list of stickers, the *slots*, and takes the first that the
//! position allows. A cycle outside the buffer's can be entered anywhere, so it can be made to end
//! on a slot.

use itertools::Itertools;

use super::Tracer;

/// Targets in order, and then the pieces to twist in place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Execution {
    pub targets: Vec<usize>,
    /// Each by the sticker at which tracing would have entered it.
    pub in_place: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cascade {
    /// The stickers of the slots, best first.
    pub slots: Vec<usize>,
    /// The execution with breaks in the order of the slots, each carrying on the twist of the
    /// cycles before it.
    pub plain: Execution,
    /// The index of the first slot that applies, and what comes before the parity alg on it.
    pub cascaded: Option<(usize, Execution)>,
    /// The index of a slot at which `plain` can do the parity alg on its way.
    pub midway: Option<usize>,
}

impl Tracer<'_> {
    /// `None` if `listed` has no sticker of this orbit. Pieces that it leaves out come last.
    pub fn cascade(&self, listed: &[usize]) -> Option<Cascade> {
        let own = listed.iter().copied().filter(|sticker| self.orbit.stickers().contains(sticker));
        own.clone().next()?;
        let slots = own.chain(self.orbit.stickers()).unique_by(|&sticker| self.piece(sticker));
        let slots = slots.filter(|&slot| self.piece(slot) != self.piece(self.buffer)).collect_vec();

        let mut rounds = self.rounds(&slots);
        let first = rounds.remove(0);
        let main = &first[1..first.len() - 1];
        rounds.retain(|round| !self.is_solved(round[0]));
        let mut carried = self.drift(&first);
        for round in &mut rounds {
            *round = self.round(self.orbit.sticker(self.piece(round[0]), carried));
            carried += self.drift(round);
        }

        let passes =
            |targets: &[usize], slot| targets.iter().any(|&t| self.piece(t) == self.piece(slot));
        let cascade = |slot: usize| {
            if self.found.image(slot) == self.buffer {
                return Some(execution(main[..main.len() - 1].to_vec(), &rounds));
            }
            let mut rest = rounds.clone();
            rest.remove(rounds.iter().position(|round| passes(round, slot))?);
            let (piece, twist) = self.orbit.locate(slot);
            let mut entered = self.round(self.orbit.sticker(piece, twist + self.drift(&first)));
            entered.pop();
            Some(execution([main, &entered].concat(), &rest))
        };
        let is_paired_around = |slot: &usize| main.iter().step_by(2).contains(slot);
        Some(Cascade {
            plain: execution(main.to_vec(), &rounds),
            cascaded: slots.iter().enumerate().find_map(|(at, &slot)| Some((at, cascade(slot)?))),
            midway: slots.iter().take_while(|&&slot| passes(main, slot)).position(is_paired_around),
            slots,
        })
    }
}

/// `targets`, and then the rounds.
fn execution(mut targets: Vec<usize>, rounds: &[Vec<usize>]) -> Execution {
    let (twisted, cycles): (Vec<_>, Vec<_>) = rounds.iter().partition(|round| round.len() == 2);
    targets.extend(cycles.into_iter().flatten());
    Execution { targets, in_place: twisted.iter().map(|round| round[0]).collect() }
}
