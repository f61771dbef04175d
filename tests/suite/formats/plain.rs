//! Random puzzles in rows of numbers, played by the formats' own rules and searched with a hash map.

use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::{Map, Value, json};

/// A piece's label from 0, its twist, and the twist that does not count.
pub type Piece = (usize, usize, usize);
pub type Position = Vec<Vec<Piece>>;
/// For each slot of each set: where its piece comes from, and the twist that it gains.
type Move = Vec<Vec<(usize, usize)>>;

pub const MOVES: [&str; 3] = ["R", "2U", "F_SQ_"];

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Ksolve,
    Twsearch,
    Cubing,
}

pub struct Plain {
    twists: Vec<usize>,
    pub solved: Position,
    moves: Vec<Move>,
    /// A slot of the first set, and a label that it may not hold.
    illegal: Option<(usize, usize)>,
    /// Two labels of the first set.
    block: Option<[usize; 2]>,
}

impl Plain {
    /// A puzzle that uses whatever the tool has.
    pub fn random(tool: Tool, random: &mut Random) -> Self {
        let has_block = tool == Tool::Ksolve && random.random_bool(0.5);
        let twists = vec![
            if has_block { 1 } else { random.random_range(1..=2) },
            random.random_range(2..=4),
        ];
        let sizes = [random.random_range(4..=5), 2];
        let mut solved: Position = Vec::new();
        for (&size, &twist) in sizes.iter().zip(&twists) {
            let periods = (1..=twist).filter(|&period| match tool {
                Tool::Ksolve => period == twist,
                Tool::Twsearch => period == twist || period == 1,
                Tool::Cubing => twist % period == 0,
            });
            let periods = periods.collect_vec();
            let kinds =
                (0..size).map(|at| (2 * at, *periods.choose(random).unwrap())).collect_vec();
            let mut kinds = match has_block {
                true => kinds.iter().map(|&(label, period)| (label / 2, period)).collect(),
                false => (0..size).map(|at| kinds[random.random_range(at / 2..=at)]).collect_vec(),
            };
            kinds.shuffle(random);
            let piece = |(label, period)| (label, random.random_range(0..period), period);
            solved.push(kinds.into_iter().map(piece).collect());
        }
        let mut turn = || {
            // With a block, a move is one cycle and some twisting, so all its powers touch the same.
            let mut slots = (0..sizes[0]).collect_vec();
            slots.shuffle(random);
            let mut sources = (0..sizes[0]).collect_vec();
            let length = if has_block { 3 } else { random.random_range(2..=sizes[0]) };
            (0..length).for_each(|at| sources[slots[at]] = slots[(at + 1) % length]);
            let others =
                if !has_block && random.random_bool(0.5) { vec![1, 0] } else { vec![0, 1] };
            let mut gains = |sources: Vec<usize>, twist: usize| {
                let most = if has_block { 1 } else { twist };
                sources.into_iter().map(|source| (source, random.random_range(0..most))).collect()
            };
            vec![gains(sources, twists[0]), gains(others, twists[1])]
        };
        let moves = MOVES.iter().map(|_| turn()).collect();
        let stranger = solved[0].iter().map(|piece| piece.0).find(|&label| label != solved[0][0].0);
        let illegal = stranger.filter(|_| tool == Tool::Twsearch && random.random_bool(0.5));
        let block = has_block.then(|| [solved[0][0].0, solved[0][1].0]);
        Self { twists, solved, moves, illegal: illegal.map(|label| (0, label)), block }
    }

    pub fn is_restricted(&self) -> bool {
        self.block.is_some() || self.illegal.is_some()
    }

    fn step(&self, position: &Position, turn: usize) -> Position {
        let set = |(pieces, arrivals): (&Vec<Piece>, &Vec<(usize, usize)>)| {
            let arrive = |&(source, gain): &(usize, usize)| {
                let (label, twist, period) = pieces[source];
                (label, (twist + gain) % period, period)
            };
            arrivals.iter().map(arrive).collect()
        };
        position.iter().zip(&self.moves[turn]).map(set).collect()
    }

    /// The position after a move is made so many times, unless that is not allowed.
    fn power(&self, position: &Position, turn: usize, times: usize) -> Option<Position> {
        let is_moved = |label| {
            let slot = position[0].iter().position(|piece| piece.0 == label).unwrap();
            self.moves[turn][0][slot].0 != slot
        };
        let next = (0..times).fold(position.clone(), |at, _| self.step(&at, turn));
        let is_torn = self.block.is_some_and(|[a, b]| is_moved(a) != is_moved(b));
        let is_illegal = self.illegal.is_some_and(|(slot, label)| next[0][slot].0 == label);
        (!is_torn && !is_illegal).then_some(next)
    }

    fn order(&self, turn: usize) -> usize {
        let distinct = |(set, &twist): (&Vec<Piece>, &usize)| {
            (0..set.len()).map(|at| (at, 0, twist)).collect()
        };
        let start: Position = self.solved.iter().zip(&self.twists).map(distinct).collect();
        let later =
            std::iter::successors(Some(self.step(&start, turn)), |at| Some(self.step(at, turn)));
        1 + later.take_while(|at| *at != start).count()
    }

    /// Every position with its distance, in half turns or in quarter turns.
    pub fn distances(&self, in_quarters: bool) -> Vec<(Position, usize)> {
        let orders = (0..MOVES.len()).map(|turn| self.order(turn)).collect_vec();
        let mut found = vec![(self.solved.clone(), 0)];
        let mut seen: HashMap<_, _> = found.iter().cloned().collect();
        let mut next = 0;
        while let Some((position, distance)) = found.get(next).cloned() {
            for (turn, &order) in orders.iter().enumerate() {
                let amounts =
                    (1..order).filter(|&times| !in_quarters || times == 1 || times == order - 1);
                for reached in amounts.filter_map(|times| self.power(&position, turn, times)) {
                    if seen.insert(reached.clone(), distance + 1).is_none() {
                        found.push((reached, distance + 1));
                    }
                }
            }
            next += 1;
        }
        found
    }

    /// The position after a solution such as `R2' 2U`.
    pub fn replay(&self, position: &Position, solution: &str) -> Position {
        solution.split_whitespace().fold(position.clone(), |at, word| {
            let turn = MOVES.iter().position(|name| word.starts_with(name)).unwrap();
            let amount = word[MOVES[turn].len()..].trim_end_matches('\'').parse().unwrap_or(1);
            let times = if word.ends_with('\'') { self.order(turn) - amount } else { amount };
            self.power(&at, turn, times).expect("the move is allowed")
        })
    }

    /// A position as the body of a block whose labels count from `first`.
    pub fn body(&self, position: &Position, first: usize) -> String {
        let set = |(index, (pieces, &twist)): (usize, (&Vec<Piece>, &usize))| {
            let shown = |it: &Piece| if it.2 < twist { "?".into() } else { it.1.to_string() };
            let labels = pieces.iter().map(|piece| piece.0 + first).join(" ");
            format!("S{index}\n{labels}\n{}\n", pieces.iter().map(shown).join(" "))
        };
        position.iter().zip(&self.twists).enumerate().map(set).join("") + "End\n"
    }

    pub fn pattern(&self, position: &Position) -> Value {
        let set = |(index, pieces): (usize, &Vec<Piece>)| {
            let (labels, twists, periods): (Vec<_>, Vec<_>, Vec<_>) =
                pieces.iter().copied().multiunzip();
            (
                format!("S{index}"),
                json!({"pieces": labels, "orientation": twists, "orientationMod": periods}),
            )
        };
        position.iter().enumerate().map(set).collect()
    }

    pub fn text(&self, tool: Tool) -> String {
        if tool == Tool::Cubing {
            return self.kpuzzle().to_string();
        }
        let sizes = self.solved.iter().zip(&self.twists).enumerate();
        let mut text =
            sizes.map(|(at, (set, twist))| format!("Set S{at} {} {twist}\n", set.len())).join("");
        text += &format!("Solved\n{}", self.body(&self.solved, 1));
        for (index, (name, sets)) in MOVES.iter().zip(&self.moves).enumerate() {
            let is_new = tool == Tool::Twsearch && index == 1;
            text += &format!("{} {name}\n", if is_new { "MoveTransformation" } else { "Move" });
            for (at, arrivals) in sets.iter().enumerate() {
                let sources = arrivals.iter().map(|it| it.0 + usize::from(!is_new)).join(" ");
                let gains = arrivals.iter().sorted_by_key(|it| if is_new { 0 } else { it.0 });
                text += &format!("S{at}\n{sources}\n{}\n", gains.map(|it| it.1).join(" "));
            }
            text += "End\n";
        }
        text.extend(
            self.illegal.map(|(slot, label)| format!("Illegal S0 {} {}\n", slot + 1, label + 1)),
        );
        text.extend(self.block.map(|[a, b]| format!("Block\nS0\n{} {}\nEnd\n", a + 1, b + 1)));
        text
    }

    fn kpuzzle(&self) -> Value {
        let orbit = |(at, (set, twist)): (usize, (&Vec<Piece>, _))| json!({"orbitName": format!("S{at}"), "numPieces": set.len(), "numOrientations": twist});
        let rows = |(at, arrivals): (usize, &Vec<(usize, usize)>)| {
            let (sources, gains): (Vec<_>, Vec<_>) = arrivals.iter().copied().unzip();
            (format!("S{at}"), json!({"permutation": sources, "orientationDelta": gains}))
        };
        let moves = self.moves.iter().map(|sets| sets.iter().enumerate().map(rows).collect());
        json!({
            "orbits": self.solved.iter().zip(&self.twists).enumerate().map(orbit).collect_vec(),
            "defaultPattern": self.pattern(&self.solved),
            "moves": MOVES.map(String::from).into_iter().zip(moves).collect::<Map<_, _>>(),
        })
    }
}
