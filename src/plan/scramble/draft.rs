//! One scramble in a style: its text is drawn first, and then its body is fitted in.
//!
//! A position is never drawn again because its sequence does not fit, since that would favour some
//! positions. It is written again instead: as random turns at its ends, and what then remains.

use itertools::Itertools;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, ErrorKind, Result};
use puzzlec_group::{Perm, Random, mix};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Draw;
use crate::puzzle::{
    Body, Choice, MoveKind, Power, Puzzle, Sequence, Style, TurnSet, join_sequences,
};

/// Tries at a body of exact length, and at one that need only not cancel.
const TRIES: [usize; 2] = [20_000, 200];
/// Tries that differ only in the solver's seed, and so keep the sequence short.
const RESEEDS: usize = 3;
/// Tries after which an exact length is given up, if every sequence has been longer.
const ALL_TOO_LONG: usize = 32;

/// A style, with the turns of its body.
pub(super) struct Styled<'a> {
    pub puzzle: &'a Puzzle,
    pub style: &'a Style,
    pub turns: &'a TurnSet,
}

#[derive(Default)]
struct Text {
    words: Vec<String>,
    powers: Vec<Power>,
}

pub(super) struct Draft {
    /// The lines, of which the last goes on with the body and `after`.
    before: Vec<Text>,
    body: Vec<Power>,
    after: Text,
    /// The position that the body has yet to make.
    state: Option<Perm>,
    /// The random turns at each end of the body, in the try that is under way.
    ends: [Vec<Power>; 2],
    tries: usize,
    shortest: usize,
    pub seed: u64,
}

impl Text {
    fn draw(&mut self, choices: &[Choice], random: &mut Random) {
        for choice in choices {
            match choice {
                Choice::Text(text, powers) => {
                    self.words.push(text.clone());
                    self.powers.extend(powers.iter().filter(|power| power.amount != 0));
                }
                Choice::Among(options, times) => (0..*times).for_each(|_| {
                    self.draw(options.choose(random).expect("a choice has an option"), random);
                }),
            }
        }
    }
}

impl Draft {
    pub fn is_written(&self) -> bool {
        self.state.is_none()
    }
}

impl Styled<'_> {
    /// Whether moves follow a body's position, so that its grip matters.
    pub fn needs_grip(&self) -> bool {
        fn turns(puzzle: &Puzzle, choice: &Choice) -> bool {
            match choice {
                Choice::Text(_, powers) => {
                    powers.iter().any(|it| puzzle.moves[it.base].kind == MoveKind::Move)
                }
                Choice::Among(options, _) => options.iter().flatten().any(|it| turns(puzzle, it)),
            }
        }
        let Style { before, body, after, .. } = self.style;
        matches!(body, Some(Body::State(Some(_))))
            || before.iter().chain(after).any(|choice| turns(self.puzzle, choice))
    }

    /// Draws a scramble, all but the sequence for a state. That will follow from `seed`.
    pub fn draft(&self, state: Draw, random: &mut Random, seed: u64) -> Result<Draft> {
        let mut text = |choices| {
            let mut text = Text::default();
            text.draw(choices, random);
            text
        };
        let mut draft = Draft {
            before: (0..self.style.lines).map(|_| text(&self.style.before)).collect(),
            body: Vec::new(),
            after: text(&self.style.after),
            state: None,
            ends: Default::default(),
            tries: 0,
            shortest: usize::MAX,
            seed,
        };
        match self.style.body {
            Some(Body::State(_)) => draft.state = Some(state(random)?),
            Some(Body::Random(count)) => {
                let mut walks = (0..TRIES[1]).filter_map(|_| self.walk(count, random));
                let walk = walks.find(|walk| self.stands_apart(&draft, walk));
                draft.body = walk.ok_or_else(|| self.failure(Some(count)))?;
            }
            None => {}
        }
        Ok(draft)
    }

    /// The position that a scramble will make, in some grip.
    pub fn position(&self, draft: &Draft) -> Result<Perm> {
        let before = draft.before.iter().flat_map(|line| &line.powers).chain(&draft.body);
        let start = self.puzzle.play(&Sequence::of(&before.copied().collect_vec()))?;
        let start = draft.state.iter().fold(start, |start, state| start.then(state));
        Ok(self.puzzle.play_from(start, &Sequence::of(&draft.after.powers))?)
    }

    /// The position to write in this try: the state without the turns at its ends.
    pub fn remainder(&self, draft: &Draft) -> Perm {
        let state = draft.state.as_ref().expect("only a state is left to write");
        let [lead, tail] = draft.ends.each_ref().map(|end| self.puzzle.perform(&Sequence::of(end)));
        lead.inverse_then(state).then(&tail.inverse())
    }

    /// Takes a sequence for the remainder if it fits, and else sets up the next try.
    pub fn offer(&self, draft: &mut Draft, middle: &[Power]) -> Result<()> {
        let Some(Body::State(length)) = self.style.body else { return Ok(()) };
        let [lead, tail] = &draft.ends;
        let body = [lead, middle, tail].concat();
        let joins = (body.len() - tail.len()..body.len())
            .all(|at| !self.merges(body[..at].iter().rev(), body[at]))
            && lead.iter().all(|&first| !self.merges(body[1..].iter(), first));
        if joins && length.is_none_or(|it| it == body.len()) && self.stands_apart(draft, &body) {
            (draft.body, draft.state) = (body, None);
            return Ok(());
        }
        (draft.tries, draft.shortest) = (draft.tries + 1, draft.shortest.min(middle.len()));
        if draft.tries == TRIES[usize::from(length.is_none())]
            || draft.tries == ALL_TOO_LONG && length.is_some_and(|it| it < draft.shortest)
        {
            return Err(self.failure(length));
        }
        let random = &mut Random::seed_from_u64(mix(draft.seed));
        let tail = match length {
            // The next remainder is likely to be as long as the last. Near solved it is not.
            Some(length) if draft.tries % 2 == 1 => length.saturating_sub(middle.len()),
            Some(length) => random.random_range(0..=length),
            None if draft.tries < RESEEDS => 0,
            None => random.random_range(0..=1 + draft.tries / 16),
        };
        let may_lead = draft.tries >= RESEEDS && !draft.before[0].powers.is_empty();
        let lead = usize::from(may_lead && random.random());
        draft.ends = [lead, tail].map(|count| self.walk(count, random).unwrap_or_default());
        draft.seed = random.random();
        Ok(())
    }

    pub fn spell(&self, draft: Draft) -> String {
        let mut lines = draft.before.into_iter().map(|line| line.words).collect_vec();
        let last = lines.last_mut().expect("a style has a line");
        last.extend([self.puzzle.spell(&draft.body)].into_iter().chain(draft.after.words));
        lines.iter().map(|words| join_sequences(words)).join("\n")
    }

    /// Random turns, of which none merges with an earlier one. `None` if they run out.
    fn walk(&self, count: usize, random: &mut Random) -> Option<Vec<Power>> {
        let mut walk = Vec::new();
        for _ in 0..count {
            let turns =
                self.turns.turns.iter().filter_map(|it| it.powers.iter().exactly_one().ok());
            let open = turns.filter(|&&next| !self.merges(walk.iter().rev(), next)).collect_vec();
            walk.push(**open.choose(random)?);
        }
        Some(walk)
    }

    fn commute(&self, a: Power, b: Power) -> bool {
        self.puzzle.moves[a.base].perm().commutes_with(self.puzzle.moves[b.base].perm())
    }

    /// Whether a turn meets its own move among its `neighbours`, past those that commute with it.
    fn merges<'a>(&self, neighbours: impl Iterator<Item = &'a Power>, turn: Power) -> bool {
        neighbours.take_while(|&&it| self.commute(it, turn)).any(|it| it.base == turn.base)
    }

    /// Whether neither end of a body is on the axis of the move beside it, so that nothing can
    /// cancel. A move that commutes with every turn, as a tip does, has no axis.
    fn stands_apart(&self, draft: &Draft, body: &[Power]) -> bool {
        let sides = [
            draft.before[0].powers.last().zip(body.first()),
            draft.after.powers.first().zip(body.last()),
        ];
        !sides.into_iter().flatten().any(|(&beside, &end)| {
            let mut turns = self.turns.turns.iter().flat_map(|turn| &turn.powers);
            self.puzzle.moves[beside.base].kind == MoveKind::Move
                && self.commute(beside, end)
                && !turns.all(|&turn| self.commute(beside, turn))
        })
    }

    fn failure(&self, length: Option<usize>) -> Error {
        let length = length.map(|it| format!(" of exactly {it} moves")).unwrap_or_default();
        let message =
            format!("no sequence{length} in which nothing cancels was found for this scramble");
        let hint = format!("give the style `{}` another length, or more moves", self.style.name);
        Error::new(ErrorKind::NoSolution, Diagnostic::new(message).hint(hint))
    }
}
