//! A problem whose steps commute, as a system of linear congruences.
//!
//! Its stabiliser chain is built as in Schreier–Sims, with each member's amounts beside it. In an
//! abelian group each generator gives just one Schreier generator, so there are as many at the end
//! as at the start. Those fix every sticker, and their amounts generate the relations.

use itertools::Itertools;
use num_integer::Integer;
use num_traits::ToPrimitive;
use puzzlec_base::progress::Progress;
use puzzlec_group::{Perm, Stabiliser};
use rustc_hash::FxHashMap;

use super::{Amounts, add};
use crate::problem::{Problem, Word};

/// The greatest modulus.
const MODULUS: usize = 1 << 12;
/// Additions of one amount that finding and reducing the relations may take: some seconds.
const SETTING_UP: f64 = 1e11;

pub(super) struct System {
    pub modulus: u16,
    pub generators: Vec<Generator>,
    /// For each base point: by each place of its orbit, a member that brings it home from there.
    levels: Vec<(usize, FxHashMap<usize, Member>)>,
}

/// The steps that are powers of one.
pub(super) struct Generator {
    /// For each of its powers, the cheapest way to make it.
    pub powers: Vec<Run>,
}

/// A step, repeated.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub cost: u64,
    times: usize,
    step: usize,
}

#[derive(Clone)]
struct Member {
    perm: Perm,
    amounts: Amounts,
}

impl Member {
    fn then(mut self, next: &Self, modulus: u16) -> Self {
        self.perm.append(&next.perm);
        add(&mut self.amounts, &next.amounts, modulus);
        self
    }
}

impl System {
    /// The system and its relations. `None` unless the steps commute, and it is quickly set up
    /// within `memory`.
    pub fn new(
        problem: &Problem,
        memory: u64,
        progress: &dyn Progress,
    ) -> Option<(Self, Vec<Amounts>)> {
        let (space, degree) = (&problem.space, problem.space.degree());
        let commute = |[a, b]: [&Perm; 2]| a.commutes_with(b) && !progress.cancelled();
        let all = space.group().generators().collect_vec();
        all.into_iter().array_combinations().all(commute).then_some(())?;
        let (perms, generators): (Vec<_>, Vec<_>) = generators(problem)?.into_iter().unzip();
        let widen = |modulus: usize, it: &Generator| {
            Some(modulus.lcm(&it.powers.len())).filter(|&modulus| modulus <= MODULUS)
        };
        let (modulus, count) = (generators.iter().try_fold(1, widen)?, generators.len());
        let width = (count + degree) as f64;
        if (count * count * modulus) as f64 * width > SETTING_UP
            || 2.0 * width * width + (64 * count * modulus) as f64 > memory as f64
        {
            return None;
        }

        // What the goal does not see is free.
        let unseen = match space.subgroup() {
            _ if space.states == space.group().order() => Vec::new(),
            Some(subgroup) => subgroup.generators().cloned().collect(),
            None => {
                let keeping = Stabiliser::new(space.group(), space.colours()).ok()?;
                keeping.subgroup().generators().cloned().collect()
            }
        };
        let nothing = Member { perm: Perm::identity(degree), amounts: vec![0; count] };
        let free = unseen.into_iter().map(|perm| Member { perm, ..nothing.clone() });
        let paid = perms.into_iter().enumerate().map(|(at, perm)| {
            let mut amounts = nothing.amounts.clone();
            amounts[at] = (modulus / generators[at].powers.len() % modulus) as u16;
            Member { perm: perm.clone(), amounts }
        });
        let (mut members, modulus) = (free.chain(paid).collect_vec(), modulus as u16);
        let mut levels = Vec::new();
        for base in 0..degree {
            (!progress.cancelled()).then_some(())?;
            let mut back = FxHashMap::from_iter([(base, nothing.clone())]);
            for member in members.iter_mut().filter(|it| it.perm.image(base) != base) {
                let (mut power, mut reached) = (member.clone(), Vec::new());
                while !back.contains_key(&power.perm.image(base)) {
                    let undo = power.perm.inverse();
                    reached.extend(back.iter().map(|(&place, home)| {
                        (undo.image(place), power.clone().then(home, modulus))
                    }));
                    power = power.then(member, modulus);
                }
                let home = &back[&power.perm.image(base)];
                *member = power.then(home, modulus);
                back.extend(reached);
            }
            levels.extend((back.len() > 1).then_some((base, back)));
        }
        let relations = members.into_iter().map(|member| member.amounts).collect();
        Some((Self { modulus, generators, levels }, relations))
    }

    /// Some amounts that undo a state, up to what the goal does not see.
    pub fn solution(&self, state: Perm) -> Option<Amounts> {
        let start = Member { perm: state, amounts: vec![0; self.generators.len()] };
        let end = self.levels.iter().try_fold(start, |member, (base, back)| {
            let home = back.get(&member.perm.image(*base))?;
            Some(member.then(home, self.modulus))
        })?;
        end.perm.is_identity().then_some(end.amounts)
    }

    /// The steps that make some amounts, by number.
    pub fn word(&self, amounts: &[u16]) -> Word {
        let runs = self.generators.iter().zip(amounts).map(|(Generator { powers }, &amount)| {
            powers[usize::from(amount) * powers.len() / usize::from(self.modulus)]
        });
        runs.flat_map(|run| std::iter::repeat_n(run.step, run.times)).sorted().collect()
    }

    pub fn bytes(&self) -> u64 {
        let members = self.levels.iter().flat_map(|(_, back)| back.values());
        members.map(|it| 2 * (it.perm.degree() + it.amounts.len()) as u64).sum()
    }
}

/// The steps as generators. One stands for all its powers if they are steps that cost alike, and
/// otherwise for itself and its inverse. Either way, no cheapest word mixes two of its steps.
fn generators(problem: &Problem) -> Option<Vec<(&Perm, Generator)>> {
    let Problem { steps, costs, .. } = problem;
    let numbers: FxHashMap<&Perm, usize> = steps.iter().zip(0..).collect();
    let order = |step: &Perm| step.order().to_usize().filter(|&order| order <= MODULUS);
    let orders: Vec<usize> = steps.iter().map(order).collect::<Option<_>>()?;
    let (mut is_taken, mut generators) = (vec![false; steps.len()], Vec::new());
    for first in (0..steps.len()).sorted_by_key(|&step| !orders[step]) {
        let (perm, order) = (&steps[first], orders[first]);
        if is_taken[first] {
            continue;
        }
        let mut run = |step: usize, times: usize| {
            is_taken[step] = true;
            Run { cost: u64::from(costs[step]) * times as u64, times, step }
        };
        let step_of = |power: usize| numbers.get(&perm.power(power as i64)).copied();
        let alike = |power| step_of(power).filter(|&step| costs[step] == costs[first]);
        let mut powers = vec![Run::default()];
        if let Some(all) = (1..order).map(alike).collect::<Option<Vec<_>>>() {
            powers.extend(all.into_iter().map(|step| run(step, 1)));
        } else {
            let inverse = step_of(order - 1);
            powers.extend((1..order).map(|power| {
                let backwards = inverse.map(|step| run(step, order - power));
                backwards.into_iter().fold(run(first, power), Run::min)
            }));
        }
        generators.push((perm, Generator { powers }));
    }
    Some(generators)
}
