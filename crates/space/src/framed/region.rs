//! Uniform sampling of the members of a group in which a condition holds, by rejection.
//!
//! Each alternative of the condition gets an *envelope*: cosets of one subgroup that cover it. A
//! draw picks a member of the envelopes, and keeps it if its own alternative is the first that
//! holds there (Karp and Luby, 1983). That is uniform over the union whatever the envelopes are, so
//! they are only tightened until a fair share of the draws is kept. The parts that pin stickers to
//! places are met at once, by one coset of a stabiliser. The rest is split, a kind of piece at a
//! time.

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::binomial;
use puzzlec_base::Result;
use puzzlec_group::{Chain, Perm, Point, Random, below, orbits, random};
use rand::RngExt;

use super::{FramedPuzzle, conjuncts};
use crate::question::Condition;
use crate::{CosetEnumerator, CosetGoalTest, Pieces, Projection, numbered};

/// Bytes for the choices of one split. It is fixed, so that a seed draws alike on any machine.
const SPLIT_MEMORY: u64 = 1 << 25;
/// The cosets that one split may look at, and the sticker images that it may keep.
const SPLIT_STEPS: usize = 1 << 20;
const SPLIT_POINTS: usize = 1 << 22;
/// The draws that test an envelope. It is tight enough if two of them are kept.
const PILOT: usize = 256;
/// The most ways of meeting a rare count into which it is split.
const WAYS: usize = 256;

pub struct Region {
    projection: Projection,
    pub envelopes: Vec<Envelope>,
    /// The sizes of the envelopes, added up in order.
    ends: Vec<BigUint>,
}

/// The positions that are a member of `open` and then one of `starts`. None is so in two ways.
pub struct Envelope {
    pub condition: Condition,
    pub open: Chain,
    pub starts: Vec<Perm>,
}

impl Region {
    pub fn new(puzzle: &FramedPuzzle, group: &Chain, condition: &Condition) -> Result<Self> {
        let pieces = Pieces { memory: SPLIT_MEMORY, ..puzzle.pieces() };
        let projection = Projection::new(puzzle.pieces(), &[condition])?;
        let whole = CosetGoalTest::new(group, &projection);
        let cover = |alternative: Condition| {
            let possible = whole.may_hold(&alternative, puzzle.identity());
            let pinned =
                possible.then(|| Envelope::pinned(pieces, group, alternative, &projection));
            Result::Ok(pinned.transpose()?.flatten())
        };
        let mut envelopes = Vec::new();
        for alternative in condition.alternatives() {
            let Some(mut envelope) = cover(alternative)? else { continue };
            let is_tight = envelope.tighten(pieces, &projection);
            match ways(&envelope.condition).filter(|_| !is_tight) {
                None => envelopes.push(envelope),
                Some(ways) => {
                    for way in ways {
                        envelopes.extend(cover(way)?);
                    }
                }
            }
        }
        envelopes.retain(|envelope| !envelope.starts.is_empty());
        let ends = envelopes.iter().scan(BigUint::ZERO, |end, envelope| {
            *end += envelope.open.order() * envelope.starts.len();
            Some(end.clone())
        });
        Ok(Self { ends: ends.collect(), projection, envelopes })
    }

    /// Whether the condition is proven never to hold.
    pub fn is_empty(&self) -> bool {
        self.envelopes.is_empty()
    }

    /// A uniform member. `None` if all of `tries` draws are rejected.
    pub fn draw(&self, random: &mut Random, tries: usize) -> Option<Perm> {
        let total = self.ends.last()?;
        let exact = CosetGoalTest::exact(&self.projection);
        (0..tries).find_map(|_| {
            let ticket = below(total, random);
            let own = self.ends.partition_point(|end| *end <= ticket);
            let position = self.envelopes[own].draw(random);
            let holds = |e: &Envelope| exact.holds(&e.condition, &position);
            let kept = holds(&self.envelopes[own]) && !self.envelopes[..own].iter().any(holds);
            kept.then_some(position)
        })
    }
}

impl Envelope {
    /// The one coset that meets the parts of `condition` that pin stickers to places or name a
    /// subgroup. `None` if the group has none.
    fn pinned(
        pieces: Pieces,
        group: &Chain,
        condition: Condition,
        projection: &Projection,
    ) -> Result<Option<Self>> {
        let degree = group.degree();
        let orbit = orbits(degree, group.generators());
        // For each sticker, and then for each place, the pins that it is part of.
        let mut marks = vec![Vec::new(); 2 * degree];
        for (index, part) in conjuncts(&condition).iter().enumerate() {
            let Some((stickers, places)) = pin(part, &orbit) else { continue };
            stickers.iter().for_each(|&sticker| marks[sticker as usize].push(index));
            places.iter().for_each(|&place| marks[degree + place as usize].push(index));
        }
        let marks = numbered(marks);
        let (colours, pattern) = marks.split_at(degree);
        let stabiliser = pieces.stabiliser(group, colours)?;
        let Some(mut start) = pieces.check(stabiliser.transporter(pattern))? else {
            return Ok(None);
        };
        let mut open = stabiliser.subgroup().clone();
        for part in conjuncts(&condition) {
            let Condition::Within { members, then } = part else { continue };
            let named = projection.subgroups.iter().find(|(named, _)| named == members);
            let (_, subgroup) = named.expect("the projection is the condition's");
            let joining = then.then(&start.inverse());
            if open.contains(&joining) {
                start = then.clone();
            } else if !subgroup.contains(&joining) {
                continue;
            }
            open = pieces.check(open.intersection(subgroup))?;
        }
        Ok(Some(Self { condition, open, starts: vec![start] }))
    }

    fn draw(&self, random: &mut Random) -> Perm {
        let start = &self.starts[random.random_range(0..self.starts.len())];
        self.open.random_element(random).then(start)
    }

    /// Splits the cosets until the envelope is tight enough, and says whether it then is.
    fn tighten(&mut self, pieces: Pieces, projection: &Projection) -> bool {
        let test = CosetGoalTest::new(&self.open, projection);
        self.starts.retain(|start| test.may_hold(&self.condition, start));
        if self.is_tight(projection) {
            return true;
        }
        let mut split = |add: &dyn Fn(&mut CosetEnumerator) -> Result<()>| {
            let mut enumerator = CosetEnumerator::new(pieces, self.open.clone());
            // A split that is too large is passed over. The envelope is only looser for it.
            add(&mut enumerator).is_ok()
                && self.split(&enumerator, projection).is_some()
                && self.is_tight(projection)
        };
        projection.kinds(pieces).iter().any(|kind| {
            split(&|enumerator| enumerator.add_places(kind))
                || split(&|enumerator| enumerator.add_twists(kind, projection))
        }) || split(&|enumerator| enumerator.add_projection(projection))
    }

    /// Replaces the cosets by those of the `enumerator`'s last subgroup in which the condition may
    /// hold.
    fn split(&mut self, enumerator: &CosetEnumerator, projection: &Projection) -> Option<()> {
        let mut sizes = enumerator.transversals.iter().map(Vec::len);
        let steps = sizes.try_fold(self.starts.len(), usize::checked_mul)?;
        if enumerator.transversals.is_empty() || steps > SPLIT_STEPS {
            return None;
        }
        let (test, most) =
            (CosetGoalTest::new(enumerator.rest(), projection), SPLIT_POINTS / self.open.degree());
        let choices = enumerator.transversals.iter().chain([&self.starts]).map(|it| it.iter());
        let cosets = choices.multi_cartesian_product().map(|mut chosen| {
            let start = chosen.pop().expect("the start is last").clone();
            chosen.into_iter().fold(start, |state, choice| choice.then(&state))
        });
        let kept = cosets.filter(|start| test.may_hold(&self.condition, start));
        let kept = Some(kept.take(most + 1).collect_vec()).filter(|kept| kept.len() <= most)?;
        (self.open, self.starts) = (enumerator.rest().clone(), kept);
        Some(())
    }

    fn is_tight(&self, projection: &Projection) -> bool {
        let (exact, mut random) = (CosetGoalTest::exact(projection), random());
        let kept = |_: &_| exact.holds(&self.condition, &self.draw(&mut random));
        self.starts.is_empty() || (0..PILOT).filter(kept).nth(1).is_some()
    }
}

/// Stickers that a count leaves just enough places for, and those places.
fn pin<'a>(condition: &'a Condition, orbit: &[usize]) -> Option<(&'a [Point], Vec<Point>)> {
    let Condition::Count { places, stickers, least, most } = condition else { return None };
    let inside = match (*least == stickers.len(), *most == 0) {
        (false, false) => return None,
        (inside, _) => inside,
    };
    let reached = stickers.iter().map(|&s| orbit[s as usize]).sorted().dedup().collect_vec();
    let allowed = (0..orbit.len() as Point).filter(|place| {
        reached.binary_search(&orbit[*place as usize]).is_ok()
            && places.binary_search(place).is_ok() == inside
    });
    Some((&stickers[..], allowed.collect_vec())).filter(|(_, all)| all.len() == stickers.len())
}

/// The condition with each choice of the stickers and places that meet one of its counts pinned.
fn ways(condition: &Condition) -> Option<Vec<Condition>> {
    conjuncts(condition).iter().find_map(|part| {
        let &Condition::Count { ref places, ref stickers, least, .. } = part else { return None };
        let choices = |all: &[Point]| binomial(BigUint::from(all.len()), least.into());
        if !(BigUint::from(2u8)..=WAYS.into()).contains(&(choices(places) * choices(stickers))) {
            return None;
        }
        let chosen = |all: &[Point]| all.iter().copied().combinations(least).collect_vec();
        let way = |(places, stickers)| {
            let pin = Condition::Count { places, stickers, least, most: least };
            Condition::all([condition.clone(), pin])
        };
        Some(chosen(places).into_iter().cartesian_product(chosen(stickers)).map(way).collect())
    })
}
