//! Sequences written out move by move, for someone who watches them being played.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Result, grouped};
use puzzlec_group::{Perm, Random};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::puzzle::{Power, Puzzle, Sequence};

impl Puzzle {
    /// Each move of `sequence` that does something, and the position after it. It may have `most`.
    pub(crate) fn playback(
        &self,
        start: &Perm,
        sequence: &Sequence,
        most: usize,
    ) -> Result<Vec<(Power, Perm)>> {
        let moves = sequence.unrolled(most).ok_or_else(|| {
            Diagnostic::new("there are too many moves to play")
                .hint(format!("the limit for this puzzle is {}", grouped(most)))
        })?;
        // Played whole, a blocked move is reported with those before it.
        self.play_from(start.clone(), sequence)?;
        let (mut position, mut steps) = (start.clone(), Vec::new());
        for power in moves {
            // A half turn keeps the direction in which it is written.
            let period = self.moves[power.base].period();
            let sign = power.amount.signum();
            let power = power.times(sign).shortest(period).times(sign);
            if power.amount != 0 {
                position = self.after(position, power)?;
                steps.push((power, position.clone()));
            }
        }
        Ok(steps)
    }

    fn after(&self, position: Perm, power: Power) -> Result<Perm> {
        Ok(self.play_from(position, &Sequence::of(&[power]))?)
    }

    /// Up to `count` random turns of the default metric, none of them blocked. Unlike a scramble
    /// from [`scramble`](Self::scramble), they do not make every position equally likely.
    pub(crate) fn random_turns(&self, count: usize, seed: u64) -> String {
        /// Tries for each turn. After half of them, one may follow another of the same move.
        const TRIES: usize = 200;
        let metric = &self.metrics[0];
        let listed = metric.listed.iter().chain(&metric.free).map(|it| it.power).collect_vec();
        let mut random = Random::seed_from_u64(seed);
        let (mut position, mut turns) = (Perm::identity(self.colours.len()), Vec::<Power>::new());
        for _ in 0..count {
            let next = (0..TRIES).find_map(|tried| {
                let step = *listed.choose(&mut random)?;
                let period = self.moves[step.base].period();
                let power = step.times(random.random_range(1..period.unwrap_or(2).max(2)));
                let repeats = turns.last().is_some_and(|last| last.base == step.base);
                if power.shortest(period).amount == 0 || repeats && tried < TRIES / 2 {
                    return None;
                }
                let reached = self.after(position.clone(), power).ok()?;
                let undoes = |&last: &Power| {
                    self.after(reached.clone(), last).is_ok_and(|it| it == position)
                };
                (tried >= TRIES / 2 || !turns.last().is_some_and(undoes))
                    .then_some((power, reached))
            });
            let Some((power, reached)) = next else { break };
            turns.push(power);
            position = reached;
        }
        self.spell(&turns)
    }
}
