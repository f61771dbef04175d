//! The members of a group in which a condition holds, ready to be drawn uniformly.
//!
//! Each alternative of the condition gets an *envelope*: cosets of one subgroup that cover it. A
//! draw picks a member of the envelopes, and keeps it if its own alternative is the first that holds
//! there (Karp and Luby, 1983). That is uniform over the union whatever the envelopes are, so they
//! are only tightened until a fair share of the draws is kept. What pins stickers to places is met
//! at once, by one coset of a stabiliser. The rest is split, a kind of piece at a time.

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::binomial;
use rand::RngExt;

use super::{Setting, conjuncts};
use crate::error::Result;
use crate::group::{Chain, Perm, Point, Random, below, orbits, random};
use crate::puzzle::Condition;
use crate::space::{Judge, Lens, Pieces, Tower, numbered};

/// Bytes for the choices of one split. It is fixed, so that a seed draws alike on any machine.
const SPLIT_MEMORY: u64 = 1 << 25;
/// The cosets that one split may look at, and the sticker images that it may keep.
const SPLIT_STEPS: usize = 1 << 20;
const SPLIT_POINTS: usize = 1 << 22;
/// An envelope is tight enough if two of so many draws are kept.
const PILOT: usize = 256;
/// A rare count is split into at most so many ways of meeting it.
const WAYS: usize = 256;

pub(crate) struct Region {
    lens: Lens,
    pub envelopes: Vec<Envelope>,
    /// The sizes of the envelopes, added up in order.
    ends: Vec<BigUint>,
}

/// The positions that are a member of `open` and then one of `starts`. None is so in two ways.
pub(crate) struct Envelope {
    pub condition: Condition,
    pub open: Chain,
    pub starts: Vec<Perm>,
}

impl Region {
    pub fn new(setting: &Setting, group: &Chain, condition: &Condition) -> Result<Self> {
        let pieces = Pieces { memory: SPLIT_MEMORY, ..setting.pieces() };
        let lens = Lens::new(setting.pieces(), &[condition])?;
        let whole = Judge::new(group, &lens);
        let cover = |alternative: Condition| {
            let possible = whole.may_hold(&alternative, setting.identity());
            let pinned = possible.then(|| Envelope::pinned(pieces, group, alternative, &lens));
            Result::Ok(pinned.transpose()?.flatten())
        };
        let mut envelopes = Vec::new();
        for alternative in condition.alternatives() {
            let Some(mut envelope) = cover(alternative)? else { continue };
            let is_tight = envelope.tighten(pieces, &lens);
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
        Ok(Self { ends: ends.collect(), lens, envelopes })
    }

    /// Whether the condition is proven never to hold.
    pub fn is_empty(&self) -> bool {
        self.envelopes.is_empty()
    }

    /// A uniform member, unless so many `tries` all miss.
    pub fn draw(&self, random: &mut Random, tries: usize) -> Option<Perm> {
        let total = self.ends.last()?;
        let exact = Judge::exact(&self.lens);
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
        lens: &Lens,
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
            let named = lens.subgroups.iter().find(|(named, _)| named == members);
            let (_, subgroup) = named.expect("the lens is the condition's");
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
    fn tighten(&mut self, pieces: Pieces, lens: &Lens) -> bool {
        let judge = Judge::new(&self.open, lens);
        self.starts.retain(|start| judge.may_hold(&self.condition, start));
        if self.is_tight(lens) {
            return true;
        }
        let mut split = |add: &dyn Fn(&mut Tower) -> Result<()>| {
            let mut tower = Tower::new(pieces, self.open.clone());
            // A split that is too large is passed over. The envelope is only looser for it.
            add(&mut tower).is_ok() && self.split(&tower, lens).is_some() && self.is_tight(lens)
        };
        lens.kinds(pieces).iter().any(|kind| {
            split(&|tower| tower.add_places(kind)) || split(&|tower| tower.add_twists(kind, lens))
        }) || split(&|tower| tower.add_lens(lens))
    }

    /// Keeps the choices on a tower's floors in which the condition may hold.
    fn split(&mut self, tower: &Tower, lens: &Lens) -> Option<()> {
        let mut sizes = tower.floors.iter().map(Vec::len);
        let steps = sizes.try_fold(self.starts.len(), usize::checked_mul)?;
        if tower.floors.is_empty() || steps > SPLIT_STEPS {
            return None;
        }
        let (judge, most) = (Judge::new(tower.rest(), lens), SPLIT_POINTS / self.open.degree());
        let choices = tower.floors.iter().chain([&self.starts]).map(|floor| floor.iter());
        let cosets = choices.multi_cartesian_product().map(|mut chosen| {
            let start = chosen.pop().expect("the start is last").clone();
            chosen.into_iter().fold(start, |state, choice| choice.then(&state))
        });
        let kept = cosets.filter(|start| judge.may_hold(&self.condition, start));
        let kept = Some(kept.take(most + 1).collect_vec()).filter(|kept| kept.len() <= most)?;
        (self.open, self.starts) = (tower.rest().clone(), kept);
        Some(())
    }

    fn is_tight(&self, lens: &Lens) -> bool {
        let (exact, mut random) = (Judge::exact(lens), random());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::Puzzle;

    /// Draws from a goal, and counts for each position the stickers of `face` that show its colour.
    fn shown(name: &str, goal: &str, face: &str, draws: usize) -> Vec<usize> {
        let puzzle = Puzzle::load(name).unwrap();
        let setting = Setting::new(&puzzle, &puzzle.frame, 1 << 28);
        let read = |text: &str| setting.framed(&puzzle.read_goal("goal", text).unwrap());
        let region = Region::new(&setting, setting.positions().unwrap(), &read(goal)).unwrap();
        let one = read(&format!("count(stickers({face}) showing {face}) == 2"));
        let stickers = one.atoms().into_iter().find_map(|atom| match atom {
            Condition::Count { stickers, least: 2, .. } => Some(stickers.clone()),
            _ => None,
        });
        let (stickers, mut random) = (stickers.unwrap(), random());
        let count = |_| {
            let position = region.draw(&mut random, 10_000).unwrap();
            stickers.iter().filter(|&&s| stickers.contains(&position.images()[s as usize])).count()
        };
        (0..draws).map(count).collect()
    }

    #[test]
    fn rare_goals_are_drawn_from_in_few_tries() {
        let top = "oriented & among(U_F U_R U_BR U_BL U_L U_F_R U_R_BR U_BR_BL U_BL_L U_L_F)";
        assert_eq!(shown("megaminx", top, "U", 20), [11; 20]);
        let nearly = shown("megaminx", "count(stickers(U) showing U) == 10", "U", 20);
        assert_eq!(nearly, [10; 20]);
    }

    /// For one pattern with all nine, 4 × 17 have an edge wrong (flipped, or in any of 8 slots) and
    /// 4 × 14 a corner (twisted, or in any of 4). So 1 in 125 has nine.
    #[test]
    fn a_rare_count_has_its_true_shares() {
        let counts = shown("333", "count(stickers(U) showing U) >= 8", "U", 12_500);
        assert!(counts.iter().all(|&count| count >= 8));
        let nine = counts.iter().filter(|&&count| count == 9).count();
        assert!((70..130).contains(&nine), "{nine}");
    }
}
