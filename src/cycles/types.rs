//! The cycle types of one orbit, each with the number of its positions.
//!
//! Take a piece orbit of `n` pieces with `t` twists. If it has `r` cycles of each kind (length `p`, twist),
//! it has `n! t^n / Π (p t)^r r!` positions. With the buffer, it has `(n-1)! t^(n-1)` over the same
//! product for the other cycles.
//!
//! The types are the leaves of a tree. A branch adds cycles to a piece orbit, greatest first, and then
//! closes it: the buffer's cycle takes whatever pieces are left. Each cycle added is one division.

use std::collections::VecDeque;
use std::mem;
use std::ops::ControlFlow::{self, Continue};

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec_base::{Result, Span, mistake};
use puzzlec_group::{PieceOrbit, Random};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::alike::Looks;
use super::coupling::{Invariants, Settings};
use super::{Holding, limits};
use crate::expr::{Cycle, Shape};
use crate::puzzle::Orbit;

/// The tree is cut into about this many jobs, whatever the number of threads.
const JOBS: usize = 2048;

pub(super) struct Types<'a> {
    pub orbit: usize,
    pub piece_orbits: Vec<PieceOrbit>,
    pub settings: Settings,
    /// Subtrees that hold every type once.
    pub jobs: Vec<Branch>,
    /// The buffer's piece orbit and its place on that, unless it never moves.
    buffer: Option<(usize, usize)>,
    /// The pieces on no piece orbit, less the buffer.
    still: usize,
    pieces: &'a Orbit,
    /// What stands in for each piece orbit's cycles, if the orbit has alike pieces.
    looks: Option<Vec<Looks>>,
}

/// A node of the tree. It is a leaf once every piece orbit has its invariants.
#[derive(Clone, Default)]
pub(super) struct Branch {
    /// The invariants of the piece orbits that are closed.
    invariants: Vec<Invariants>,
    /// Each with its piece orbit, and with its twist in that piece orbit's steps. The buffer's is its piece orbit's last.
    cycles: Vec<(usize, Cycle)>,
    /// For each closed piece orbit, if the orbit has alike pieces.
    misplaced: Vec<usize>,
    pub count: BigUint,
}

type Visit<'a, B> = dyn FnMut(&mut Branch) -> ControlFlow<B> + 'a;

impl<'a> Types<'a> {
    /// `span` is where the orbit is looked at.
    pub fn new(holding: &Holding<'a>, index: usize, span: &Span) -> Result<Self> {
        let (puzzle, piece_orbits) = (holding.puzzle, holding.piece_orbits(index));
        let orbit = &puzzle.orbits[index];
        let has_alike = orbit.has_alike(&puzzle.colours);
        let too_many = |what: &str, limit: String| {
            mistake!("`{}` has too many {what} to count", orbit.name)
                .label(span, "this looks at them")
                .hint(format!("the limit is {limit}"))
        };
        if has_alike && piece_orbits.iter().any(|it| it.blocks() > limits::ALIKE_PIECES) {
            return Err(too_many("pieces", limits::ALIKE_PIECES.to_string()).into());
        }
        let stickers = orbit.stickers_of(orbit.locate(holding.buffer(index)).0);
        let buffer = piece_orbits.iter().enumerate().find_map(|(number, piece_orbit)| {
            let point = piece_orbit.points.iter().position(|point| stickers.contains(point))?;
            Some((number, point / piece_orbit.twist))
        });
        let size = |(number, piece_orbit): (usize, &PieceOrbit)| match has_alike {
            true => (piece_orbit.points.len() * 2) as f64,
            false => types_of(piece_orbit, buffer.is_some_and(|(own, _)| own == number)),
        };
        if piece_orbits.iter().enumerate().map(size).product::<f64>() > limits::TYPES {
            return Err(too_many("cycle types", format!("{} million", limits::TYPES / 1e6)).into());
        }

        let moving: usize = piece_orbits.iter().map(PieceOrbit::blocks).sum();
        let looks = || piece_orbits.iter().map(|it| Looks::new(it, &puzzle.colours)).collect();
        let mut types = Self {
            orbit: index,
            settings: holding.settings(&piece_orbits.iter().collect_vec(), span)?,
            jobs: Vec::new(),
            buffer,
            still: orbit.pieces.len() - moving - usize::from(buffer.is_none()),
            pieces: orbit,
            looks: has_alike.then(looks),
            piece_orbits,
        };
        types.jobs = types.cut();
        Ok(types)
    }

    fn has_buffer(&self, piece_orbit: usize) -> bool {
        self.buffer.is_some_and(|(own, _)| own == piece_orbit)
    }

    fn is_leaf(&self, branch: &Branch) -> bool {
        branch.invariants.len() == self.piece_orbits.len()
    }

    fn cut(&self) -> Vec<Branch> {
        let arrangements = |(number, piece_orbit): (usize, &PieceOrbit)| {
            let pieces = piece_orbit.blocks() - usize::from(self.has_buffer(number));
            (1..=pieces).map(|piece| piece * piece_orbit.twist).product::<BigUint>()
        };
        let piece_orbits = self.piece_orbits.iter().enumerate().filter(|_| self.looks.is_none());
        let root = Branch { count: piece_orbits.map(arrangements).product(), ..Branch::default() };
        let (mut jobs, mut open) = (Vec::new(), VecDeque::from([root]));
        while jobs.len() + open.len() < JOBS
            && let Some(mut branch) = open.pop_front()
        {
            if self.is_leaf(&branch) {
                jobs.push(branch);
                continue;
            }
            _ = self.children::<()>(&mut branch, &mut |child| {
                open.push_back(child.clone());
                Continue(())
            });
        }
        jobs.extend(open);
        jobs
    }

    /// How many types some position has.
    pub fn len(&self) -> usize {
        let mut types = 0;
        for job in 0..self.jobs.len() {
            _ = self.each::<()>(job, |_, _, _| {
                types += 1;
                Continue(())
            });
        }
        types
    }

    /// Visits each type of a job that some position has, with its class and its shape.
    pub fn each<B>(
        &self,
        job: usize,
        mut visit: impl FnMut(&Branch, usize, &Shape) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut shape = Shape::default();
        self.descend(&mut self.jobs[job].clone(), &mut |leaf| {
            let Some(class) = self.settings.get_index_of(&leaf.invariants) else {
                return Continue(());
            };
            self.fill(&mut shape, leaf);
            visit(leaf, class, &shape)
        })
    }

    fn descend<B>(&self, branch: &mut Branch, visit: &mut Visit<B>) -> ControlFlow<B> {
        if self.is_leaf(branch) {
            return visit(branch);
        }
        self.children(branch, &mut |child| self.descend(child, visit))
    }

    /// Turns the branch into each of its children for a visit. Unless a visit breaks off, the
    /// branch ends as it began.
    fn children<B>(&self, branch: &mut Branch, visit: &mut Visit<B>) -> ControlFlow<B> {
        let number = branch.invariants.len();
        if let Some(looks) = &self.looks {
            return Self::children_by_looks(&looks[number], branch, visit);
        }
        let piece_orbit = &self.piece_orbits[number];
        let twists = piece_orbit.twist as u16;
        let own = branch.cycles.iter().rev().take_while(|(on, _)| *on == number).map(|(_, c)| *c);
        let greatest = own.clone().next();
        let repeats = own.clone().take_while(|&cycle| Some(cycle) == greatest).count();
        let placed: usize = own.clone().map(|cycle| usize::from(cycle.length)).sum();
        let invariants = own
            .fold(Invariants::default(), |sum, cycle| sum.plus(invariants_of(cycle), piece_orbit));
        let left = (piece_orbit.blocks() - placed) as u16;

        let mut close = |branch: &mut Branch, invariants| {
            branch.invariants.push(invariants);
            visit(branch)?;
            branch.invariants.pop();
            Continue(())
        };
        if self.has_buffer(number) {
            for twist in 0..twists {
                let cycle = Cycle { length: left, twist, twists };
                branch.cycles.push((number, cycle));
                close(branch, invariants.plus(invariants_of(cycle), piece_orbit))?;
                branch.cycles.pop();
            }
        } else if left == 0 {
            close(branch, invariants)?;
        }

        let room = left - u16::from(self.has_buffer(number));
        let all = (1..=room).flat_map(|length| (0..twists).map(move |twist| (length, twist)));
        let all = all.map(|(length, twist)| Cycle { length, twist, twists });
        for cycle in all.take_while(|&cycle| greatest.is_none_or(|greatest| cycle <= greatest)) {
            let copies = if Some(cycle) == greatest { repeats + 1 } else { 1 };
            let count = &branch.count / (usize::from(cycle.length) * piece_orbit.twist * copies);
            let before = mem::replace(&mut branch.count, count);
            branch.cycles.push((number, cycle));
            visit(branch)?;
            branch.cycles.pop();
            branch.count = before;
        }
        Continue(())
    }

    fn children_by_looks<B>(looks: &Looks, from: &Branch, visit: &mut Visit<B>) -> ControlFlow<B> {
        looks.counts.iter().try_for_each(|(invariants, misplaced, count)| {
            let mut child = from.clone();
            child.invariants.push(*invariants);
            child.misplaced.push(*misplaced);
            child.count *= count;
            visit(&mut child)
        })
    }

    /// Where a leaf has the buffer's cycle.
    fn buffer_cycle(&self, leaf: &Branch) -> Option<usize> {
        leaf.cycles.iter().rposition(|&(piece_orbit, _)| self.has_buffer(piece_orbit))
    }

    fn fill(&self, shape: &mut Shape, leaf: &Branch) {
        if self.looks.is_some() {
            shape.misplaced = leaf.misplaced.iter().sum();
            return;
        }
        let twists = self.pieces.twist as u16;
        let solved = Cycle { length: 1, twist: 0, twists };
        let in_orbit = |&(_, cycle): &(usize, Cycle)| match cycle.twists == twists {
            true => cycle,
            false => Cycle { twist: cycle.twist * (twists / cycle.twists), twists, ..cycle },
        };
        shape.cycles.clear();
        shape.cycles.extend(leaf.cycles.iter().map(in_orbit));
        shape.buffer = self.buffer_cycle(leaf).map_or(solved, |at| shape.cycles.remove(at));
        shape.cycles.extend(std::iter::repeat_n(solved, self.still));
        shape.settle();
    }

    /// For each class, how many of its positions look solved.
    pub fn solved(&self) -> Vec<(usize, BigUint)> {
        let Some(looks) = &self.looks else { return vec![(0, 1u8.into())] };
        let count = |setting: &Vec<Invariants>| {
            looks.iter().zip(setting).map(|(looks, &invariants)| looks.solved(invariants)).product()
        };
        self.settings.iter().map(count).enumerate().collect()
    }

    /// Draws one of a leaf's positions uniformly, and writes where it takes the orbit's stickers.
    pub fn deal(&self, leaf: &Branch, random: &mut Random, images: &mut [usize]) {
        for (number, piece_orbit) in self.piece_orbits.iter().enumerate() {
            let landings = match &self.looks {
                Some(looks) => {
                    looks[number].deal(leaf.invariants[number], leaf.misplaced[number], random)
                }
                None => self.deal_cycles(number, leaf, random),
            };
            for (piece, landing) in landings.into_iter().enumerate() {
                let ends =
                    [piece * piece_orbit.twist, landing].map(|point| piece_orbit.points[point]);
                let [(from, start), (to, end)] = ends.map(|sticker| self.pieces.locate(sticker));
                for turn in 0..self.pieces.twist {
                    images[self.pieces.sticker(from, start + turn)] =
                        self.pieces.sticker(to, end + turn);
                }
            }
        }
    }

    /// For each piece of a piece orbit, the index of the point at which its first point lands.
    fn deal_cycles(&self, number: usize, leaf: &Branch, random: &mut Random) -> Vec<usize> {
        let piece_orbit = &self.piece_orbits[number];
        let buffer = self.buffer.filter(|_| self.has_buffer(number)).map(|(_, piece)| piece);
        let mut pieces =
            (0..piece_orbit.blocks()).filter(|&piece| Some(piece) != buffer).collect_vec();
        pieces.shuffle(random);
        pieces.extend(buffer);
        let (mut landings, mut pieces) = (vec![0; piece_orbit.blocks()], &pieces[..]);
        for (_, cycle) in leaf.cycles.iter().filter(|(on, _)| *on == number) {
            let members = pieces.split_off(..usize::from(cycle.length)).expect("the cycles fit");
            let mut owed = usize::from(cycle.twist);
            for (place, &piece) in members.iter().enumerate() {
                let is_last = place + 1 == members.len();
                let twist = if is_last { owed } else { random.random_range(0..piece_orbit.twist) };
                owed = (owed + piece_orbit.twist - twist) % piece_orbit.twist;
                landings[piece] = members[(place + 1) % members.len()] * piece_orbit.twist + twist;
            }
        }
        landings
    }
}

fn invariants_of(cycle: Cycle) -> Invariants {
    Invariants { is_odd: cycle.length.is_multiple_of(2), twist: cycle.twist.into() }
}

/// How many leaves a piece orbit's part of the tree has. Infinite if that is far past the limit.
fn types_of(piece_orbit: &PieceOrbit, has_buffer: bool) -> f64 {
    // Even with no twist, more pieces than this have over 1e10 types.
    const HOPELESS: usize = 150;
    let pieces = piece_orbit.blocks();
    if pieces > HOPELESS {
        return f64::INFINITY;
    }
    let mut ways = vec![0.0; pieces + 1];
    ways[0] = 1.0;
    for (length, _) in (1..=pieces).cartesian_product(0..piece_orbit.twist) {
        (length..=pieces).for_each(|size| ways[size] += ways[size - length]);
    }
    if has_buffer {
        ways[..pieces].iter().sum::<f64>() * piece_orbit.twist as f64
    } else {
        ways[pieces]
    }
}
