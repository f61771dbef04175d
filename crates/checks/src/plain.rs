//! A plain, slow census that shares nothing with the engines but `Perm`: a hash map and a queue.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use petgraph::unionfind::UnionFind;
use puzzlec_group::Perm;
use puzzlec_space::question::{Case, Cost, Question, Target};

pub struct Plain {
    /// The number of positions at each distance.
    pub counts: Vec<(Cost, u128)>,
    index: HashMap<Vec<u16>, usize>,
    distances: Vec<Option<Cost>>,
    target: Target,
}

impl Plain {
    /// `None` if there are more than `limit` states, or if some cannot be solved.
    pub fn new(question: &Question, limit: usize) -> Option<Self> {
        let degree = question.degree();
        let target = match &question.target {
            Target::Subgroup(members) => Target::Subgroup(elements(degree, members, 200)?),
            pattern => pattern.clone(),
        };
        let paid =
            question.turns.iter().flat_map(|t| t.cases.iter().map(|case| (case.clone(), t.cost)));
        let paid: Vec<(Case, Cost)> = paid.collect();
        let free: Vec<Perm> = question.free.iter().map(|turn| turn.cases[0].perm.clone()).collect();
        let gratis = free.iter().map(|perm| (Case::unguarded(perm.clone()), Cost::ZERO));
        let cases: Vec<_> = paid.iter().cloned().chain(gratis).collect();

        let mut states = vec![Perm::identity(degree)];
        let mut index = HashMap::from([(name(&target, &states[0]), 0)]);
        let mut edges_into = vec![Vec::new()];
        let mut from = 0;
        while let Some(state) = states.get(from).cloned() {
            for (case, cost) in cases.iter().filter(|(case, _)| case.guard.allows(&state)) {
                let next = state.then(&case.perm);
                let to = *index.entry(name(&target, &next)).or_insert(states.len());
                if to == states.len() {
                    states.push(next);
                    edges_into.push(Vec::new());
                }
                edges_into[to].push((from, *cost));
            }
            from += 1;
            if states.len() > limit {
                return None;
            }
        }

        let mut rotations = elements(degree, &question.rotations, 200)?;
        rotations.retain(|rotation| index.contains_key(&name(&target, rotation)));
        let goals: HashSet<usize> = rotations.iter().map(|r| index[&name(&target, r)]).collect();
        let mut distances = vec![None; states.len()];
        let mut queue: BinaryHeap<_> =
            goals.iter().map(|&goal| Reverse((Cost::ZERO, goal))).collect();
        while let Some(Reverse((distance, state))) = queue.pop() {
            if distances[state].is_none() {
                distances[state] = Some(distance);
                queue.extend(
                    edges_into[state].iter().map(|&(from, cost)| Reverse((distance + cost, from))),
                );
            }
        }

        let free = elements(degree, &free, 200)?;
        let mut walks = HashMap::new();
        for (by, (case, cost)) in itertools::iproduct!(&free, &paid) {
            let cheapest = walks.entry(case.conjugate(by)).or_insert(*cost);
            *cheapest = (*cheapest).min(*cost);
        }
        let keeps_moves = |by: &&Perm| {
            walks.iter().all(|(case, cost)| walks.get(&case.conjugate(by)) == Some(cost))
                && free.iter().all(|perm| free.contains(&perm.conjugate(by)))
        };
        let mut positions = UnionFind::new(states.len());
        let mut join = |image: &dyn Fn(&Perm) -> Perm| {
            for (at, state) in states.iter().enumerate() {
                positions.union(at, index[&name(&target, &image(state))]);
            }
        };
        for by in rotations.iter().filter(keeps_moves).chain(&free) {
            join(&|state| state.then(by));
        }
        // Where states are just the members of a group, every reached rotation joins them.
        let moves: Vec<Perm> = paid.iter().map(|(case, _)| case.perm.clone()).collect();
        if question.free.is_empty()
            && paid.iter().all(|(case, _)| case.guard.is_empty())
            && elements(degree, &moves, states.len())
                .is_some_and(|all| rotations.iter().all(|r| all.contains(r)))
        {
            positions = UnionFind::new(states.len());
            for (by, (at, state)) in itertools::iproduct!(&rotations, states.iter().enumerate()) {
                positions.union(at, index[&name(&target, &by.then(state))]);
            }
        }
        let mut counts = BTreeMap::new();
        for (state, distance) in distances.iter().enumerate() {
            assert_eq!(*distance, distances[positions.find(state)]);
            *counts.entry((*distance)?).or_default() += u128::from(positions.find(state) == state);
        }
        Some(Self { counts: counts.into_iter().collect(), index, distances, target })
    }

    pub fn distance(&self, state: &Perm) -> Option<Cost> {
        self.distances[*self.index.get(&name(&self.target, state))?]
    }
}

fn name(target: &Target, state: &Perm) -> Vec<u16> {
    match target {
        Target::Pattern(colours) => state.carry(colours),
        Target::Subgroup(all) => all.iter().map(|h| h.then(state)).min().unwrap().images().to_vec(),
    }
}

/// All members of a group, unless there are more than `limit`.
pub fn elements(degree: usize, generators: &[Perm], limit: usize) -> Option<Vec<Perm>> {
    let mut all = vec![Perm::identity(degree)];
    let mut seen: HashSet<Perm> = all.iter().cloned().collect();
    let mut next = 0;
    while let Some(member) = all.get(next).cloned().filter(|_| all.len() <= limit) {
        all.extend(generators.iter().map(|g| member.then(g)).filter(|p| seen.insert(p.clone())));
        next += 1;
    }
    (all.len() <= limit).then_some(all)
}
