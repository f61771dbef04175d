//! Conditions: goals boiled down to counting stickers and lying in cosets.
//!
//! A condition is kept in a normal form, so that two ways of writing one goal usually come out
//! equal. That is how `under` loses its repeats, and how a goal's symmetries are recognised.

use std::rc::Rc;

use itertools::Itertools;

use crate::group::{Perm, Point, orbits};
use crate::puzzle::{Frame, Goal, GoalKind, Puzzle};

/// A conjunction of disjunctions is multiplied out into at most this many alternatives.
const ALTERNATIVES: usize = 256;

/// A set of positions. Every list in it is sorted and has no repeat.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Condition {
    /// From `least` to `most` of `places` hold one of `stickers`.
    Count {
        places: Vec<Point>,
        stickers: Vec<Point>,
        least: usize,
        most: usize,
    },
    /// The position is a member of the group that `members` generate, and `then` that.
    Within {
        members: Vec<Perm>,
        then: Perm,
    },
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat =
            parts.into_iter().flat_map(|p| if let Self::All(parts) = p { parts } else { vec![p] });
        Self::joined(flat, Self::All, Self::NEVER)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat =
            parts.into_iter().flat_map(|p| if let Self::Any(parts) = p { parts } else { vec![p] });
        Self::joined(flat, Self::Any, Self::ALWAYS)
    }

    fn joined(
        parts: impl Iterator<Item = Self>,
        join: fn(Vec<Self>) -> Self,
        decisive: Self,
    ) -> Self {
        let mut parts = parts.sorted().dedup().collect_vec();
        match parts.len() {
            _ if parts.contains(&decisive) => decisive,
            1 => parts.remove(0),
            _ => join(parts),
        }
    }

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            _ if self == Self::ALWAYS => Self::NEVER,
            _ if self == Self::NEVER => Self::ALWAYS,
            _ => Self::Not(Box::new(self)),
        }
    }

    fn count(places: Vec<Point>, stickers: Vec<Point>, least: usize, most: usize) -> Self {
        let top = places.len().min(stickers.len());
        match most.min(top) {
            most if least > most => Self::NEVER,
            most if least == 0 && most == top => Self::ALWAYS,
            most => Self::Count { places, stickers, least, most },
        }
    }

    /// The condition with its stickers renamed by `stickers` and its places moved by `places`.
    pub fn mapped(&self, stickers: &Perm, places: &Perm) -> Self {
        let each =
            |parts: &[Self]| parts.iter().map(|part| part.mapped(stickers, places)).collect_vec();
        match self {
            Self::Count { places: at, stickers: shown, least, most } => {
                Self::count(images(at, places), images(shown, stickers), *least, *most)
            }
            Self::Within { members, then } => {
                let members = members.iter().map(|member| member.conjugate(stickers));
                // A generator stands for its inverse too, as mirrors turn one into the other.
                let members = members.map(|member| member.inverse().min(member)).sorted().dedup();
                Self::Within {
                    members: members.collect(),
                    then: stickers.inverse_then(&then.then(places)),
                }
            }
            Self::Not(inner) => inner.mapped(stickers, places).not(),
            Self::All(parts) => Self::all(each(parts)),
            Self::Any(parts) => Self::any(each(parts)),
        }
    }

    /// Conditions of which this one is the union.
    pub fn alternatives(&self) -> Vec<Self> {
        match self {
            Self::Any(parts) => parts.iter().flat_map(Self::alternatives).unique().collect(),
            Self::All(parts) => {
                let mut products = vec![Vec::new()];
                for part in parts {
                    let mut options = part.alternatives();
                    if options.len() * products.len() > ALTERNATIVES {
                        options = vec![part.clone()];
                    }
                    let copies = products.iter().cycle().take(products.len() * options.len());
                    if let [only] = &options[..] {
                        products.iter_mut().for_each(|product| product.push(only.clone()));
                    } else {
                        let options =
                            options.iter().flat_map(|o| std::iter::repeat_n(o, products.len()));
                        products = copies
                            .zip(options)
                            .map(|(p, o)| [p, std::slice::from_ref(o)].concat())
                            .collect();
                    }
                }
                products.into_iter().map(Self::all).unique().collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Whether it only asks that sets of stickers fill their own places, and that the position lie
    /// in subgroups. It then holds in just the positions that it cannot tell from solved.
    pub fn is_subgroup(&self) -> bool {
        match self {
            Self::Count { places, stickers, least, .. } => {
                places == stickers && *least == places.len()
            }
            Self::Within { then, .. } => then.is_identity(),
            Self::All(parts) => parts.iter().all(Self::is_subgroup),
            Self::Not(_) | Self::Any(_) => false,
        }
    }

    /// Its counts and cosets.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Count { .. } | Self::Within { .. } => vec![self],
            Self::Not(inner) => inner.atoms(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }
}

fn images(points: &[Point], perm: &Perm) -> Vec<Point> {
    points.iter().map(|&point| perm.images()[point as usize]).sorted().collect()
}

impl Puzzle {
    /// The positions in which a goal holds, as the puzzle is held.
    pub(crate) fn condition(&self, goal: &Goal, frame: &Frame) -> Condition {
        Turned::new(self, frame).condition(goal)
    }

    /// As [`condition`](Self::condition), with the goal's stickers and its places turned.
    pub(crate) fn turned_condition(
        &self,
        goal: &Goal,
        frame: &Frame,
        stickers: &Perm,
        places: &Perm,
    ) -> Condition {
        Turned::new(self, frame).after(stickers, places).condition(goal)
    }

    /// The positions in which these stickers' pieces are solved.
    pub(crate) fn solved_condition(&self, stickers: &[Point]) -> Condition {
        let unturned = Turned::new(self, &self.frame);
        unturned.home(stickers, &unturned.places)
    }

    /// The positions that these make from solved.
    pub(crate) fn subgroup_condition(&self, members: Vec<Perm>) -> Condition {
        Turned::new(self, &self.frame).subgroup(members)
    }

    pub(crate) fn frame_condition(&self, frame: &Frame) -> Condition {
        match frame {
            Frame::Pieces(stickers) => self.solved_condition(stickers),
            Frame::Fixed => Condition::ALWAYS,
        }
    }
}

/// Reads a goal with its pieces and its slots turned. Alike pieces are brought in only after the
/// turning, which need not keep them alike.
struct Turned<'a> {
    puzzle: &'a Puzzle,
    frame: &'a Frame,
    /// The stickers of each colour.
    coloured: Rc<Vec<Vec<Point>>>,
    stickers: Perm,
    places: Perm,
}

impl<'a> Turned<'a> {
    fn new(puzzle: &'a Puzzle, frame: &'a Frame) -> Self {
        let mut coloured = vec![Vec::new(); puzzle.colours.len()];
        for (sticker, &colour) in puzzle.colours.iter().enumerate() {
            coloured[usize::from(colour)].push(sticker as Point);
        }
        let (stickers, places) = (puzzle.identity(), puzzle.identity());
        Self { puzzle, frame, coloured: Rc::new(coloured), stickers, places }
    }

    /// A position turned so that its frame is solved, if a free rotation does that.
    fn upright(&self, position: &Perm) -> Perm {
        let Frame::Pieces(frame) = self.frame else { return position.clone() };
        let mut turned = self.puzzle.rotation_group().into_iter().map(|by| position.then(&by));
        let upright = turned.find(|held| frame.iter().all(|&s| held.images()[s as usize] == s));
        upright.unwrap_or_else(|| position.clone())
    }

    fn condition(&self, goal: &Goal) -> Condition {
        let degree = self.stickers.degree();
        let (everything, identity) = ((0..degree as Point).collect_vec(), Perm::identity(degree));
        match &goal.kind {
            GoalKind::Solved => self.home(&everything, &identity),
            GoalKind::Home(stickers) => self.home(stickers, &identity),
            GoalKind::After(perm) => self.home(&everything, &self.upright(perm)),
            GoalKind::Oriented(stickers) => self.oriented(stickers),
            GoalKind::Among(stickers) => self.filled(stickers, stickers),
            GoalKind::Count { places, stickers, range } => {
                let places = images(places, &self.places);
                Condition::count(places, self.alike(stickers), *range.start(), *range.end())
            }
            GoalKind::Subgroup(listed) => {
                let members = listed.iter().map(|listed| self.puzzle.perm_of(listed.power));
                self.subgroup(members.collect())
            }
            GoalKind::Not(inner) => self.condition(inner).not(),
            GoalKind::All(parts) => Condition::all(parts.iter().map(|part| self.condition(part))),
            GoalKind::Any(parts) => Condition::any(parts.iter().map(|part| self.condition(part))),
            GoalKind::Under(inner, group) => {
                Condition::any(group.iter().map(|by| self.after(by, by).condition(inner)))
            }
            GoalKind::Anywhere(inner, group) => {
                Condition::any(group.iter().map(|by| self.after(&identity, by).condition(inner)))
            }
        }
    }

    fn after(&self, stickers: &Perm, places: &Perm) -> Self {
        let (stickers, places) = (stickers.then(&self.stickers), places.then(&self.places));
        Self { stickers, places, coloured: self.coloured.clone(), ..*self }
    }

    /// These stickers, turned, and all that are alike with them.
    fn alike(&self, stickers: &[Point]) -> Vec<Point> {
        let colours = &self.puzzle.colours;
        let wanted = stickers.iter().map(|&s| colours[self.stickers.image(s as usize)]);
        wanted
            .sorted()
            .dedup()
            .flat_map(|it| &self.coloured[usize::from(it)])
            .copied()
            .sorted()
            .collect()
    }

    fn filled(&self, places: &[Point], stickers: &[Point]) -> Condition {
        Condition::count(
            images(places, &self.places),
            self.alike(stickers),
            places.len(),
            places.len(),
        )
    }

    /// Each of `stickers` is where `perm` takes it.
    fn home(&self, stickers: &[Point], perm: &Perm) -> Condition {
        let colour = |&sticker: &Point| self.puzzle.colours[self.stickers.image(sticker as usize)];
        let classes = stickers.iter().copied().into_group_map_by(colour).into_values();
        Condition::all(classes.map(|class| self.filled(&images(&class, perm), &class)))
    }

    /// No slot shows one of these pieces turned from its reference sticker.
    fn oriented(&self, stickers: &[Point]) -> Condition {
        let phases =
            self.puzzle.orbits.iter().flat_map(|orbit| (0..orbit.twist).map(move |t| (orbit, t)));
        Condition::all(phases.map(|(orbit, twist)| {
            let places = (0..orbit.pieces.len()).map(|piece| orbit.sticker(piece, twist) as Point);
            let places = places.collect_vec();
            let on_orbit = stickers.iter().filter(|&&s| orbit.stickers().contains(&(s as usize)));
            let on_orbit = on_orbit.copied().collect_vec();
            let right =
                on_orbit.iter().copied().filter(|sticker| places.binary_search(sticker).is_ok());
            let right = self.alike(&right.collect_vec());
            let wrong =
                self.alike(&on_orbit).into_iter().filter(|s| right.binary_search(s).is_err());
            Condition::count(images(&places, &self.places), wrong.collect(), 0, 0)
        }))
    }

    /// A subgroup keeps each sticker on its orbit. Saying so lets a search rule out most positions
    /// early, and is often all there is to say.
    fn subgroup(&self, members: Vec<Perm>) -> Condition {
        let orbit = orbits(self.stickers.degree(), &members);
        let classes =
            (0..orbit.len() as Point).into_group_map_by(|&s| orbit[s as usize]).into_values();
        let within = Condition::Within { members, then: Perm::identity(orbit.len()) };
        let on_orbits = classes.map(|class| self.filled(&class, &class));
        Condition::all(on_orbits.chain([within.mapped(&self.stickers, &self.places)]))
    }
}
