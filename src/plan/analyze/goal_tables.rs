//! The distance of any position from each alternative of a goal, from a table for each.
//!
//! An alternative that is a conjugate of another shares its table. Where a study's moves do not
//! reach all its cases, an alternative has a table for each part of the puzzle that the moves
//! cannot leave and that has some of its states.

use itertools::Itertools;
use puzzlec_base::{Diagnostic, Result};
use puzzlec_census::{Census, GridCensus, Rank, Resources};
use puzzlec_group::{Chain, Perm};
use puzzlec_space::{CosetGoalTest, Projection, Space};

use crate::plan::framed::FramedDefinition;
use crate::plan::whole_table::whole_table;
use crate::puzzle::{Condition, Cost, StudySpec};

/// The most tables of one alternative.
const TABLES: usize = 1000;

/// The spaces of the alternatives, not yet counted.
pub(super) struct GoalSpaces {
    spaces: Vec<Rooted>,
    /// For each alternative: its spaces, and a symmetry that takes its positions to theirs.
    alternatives: Vec<(std::ops::Range<usize>, Option<Perm>)>,
}

/// The states that the moves reach from one position.
struct Rooted {
    space: Space,
    /// Undoes that position.
    back: Option<Perm>,
    entry: Entry,
}

/// How to tell whether a case is in a space.
enum Entry {
    Always,
    /// The position looks like something that the moves reach.
    ByPattern,
    /// The position is a member of this group, after one of these that the goal cannot see.
    Within(Chain, Vec<Perm>),
}

impl Rooted {
    fn enter(&self, position: &Perm) -> Option<Perm> {
        let rooted = self.back.as_ref().map(|back| back.then(position));
        let position = rooted.as_ref().unwrap_or(position);
        match &self.entry {
            Entry::Always => Some(self.space.state_of(position)),
            Entry::ByPattern => Some(self.space.state_of(&self.space.lookalike(position)?)),
            Entry::Within(group, unseen) => {
                let mut alike = unseen.iter().map(|unseen| unseen.then(position));
                Some(self.space.state_of(&alike.find(|alike| group.contains(alike))?))
            }
        }
    }
}

impl GoalSpaces {
    /// `cases` are the positions that will be looked up, and `symmetries` keep the study's moves.
    pub fn new(
        framed: &FramedDefinition,
        spec: &StudySpec,
        alternatives: &[Condition],
        moves: &Chain,
        cases: &Chain,
        symmetries: &[Perm],
    ) -> Result<Self> {
        let mut all = Self { spaces: Vec::new(), alternatives: Vec::new() };
        let reached = cases.generators().all(|case| moves.contains(case));
        let positions =
            (!reached && spec.from.is_some()).then(|| framed.positions()).transpose()?;
        // Tables that go beyond the moves are shared only by a symmetry of all that they cover.
        let keeps_tables = |by: &&Perm| {
            positions.is_none_or(|positions| {
                positions.is_normalised_by(by) && framed.frame.mapped(by, by) == framed.frame
            })
        };
        let symmetries = symmetries.iter().filter(keeps_tables).collect_vec();
        for (index, condition) in alternatives.iter().enumerate() {
            let twin = symmetries.iter().find_map(|&by| {
                let image = condition.mapped(by, by);
                let mut earlier = all.alternatives.iter().zip(&alternatives[..index]);
                let ((spaces, _), _) =
                    earlier.find(|((_, by), other)| by.is_none() && **other == image)?;
                Some((spaces.clone(), Some(by.clone())))
            });
            let first = all.spaces.len();
            if twin.is_none() {
                all.add_spaces(framed, spec, condition, moves, positions, reached)?;
            }
            all.alternatives.push(twin.unwrap_or((first..all.spaces.len(), None)));
        }
        Ok(all)
    }

    /// `positions` are given if the cases can be in parts of the puzzle that the moves do not reach.
    fn add_spaces(
        &mut self,
        framed: &FramedDefinition,
        spec: &StudySpec,
        condition: &Condition,
        moves: &Chain,
        positions: Option<&Chain>,
        reached: bool,
    ) -> Result<()> {
        let (pieces, identity, first) = (framed.pieces(), framed.identity(), self.spaces.len());
        let projection = Projection::new(pieces, &[condition])?;
        let (mut roots, mut cosets) = (vec![identity.clone()], None);
        if let Some(positions) = positions {
            roots.extend(framed.goal_states(condition, positions)?);
            cosets = (!projection.is_pattern(pieces, positions)?).then_some(positions);
        }
        let coset_test = CosetGoalTest::new(moves, &projection);
        for root in roots {
            // Cases have the frame solved, so a part of the puzzle where it cannot be has none.
            let has_cases = coset_test.may_hold(&framed.frame.mapped(&root, identity), identity);
            if !has_cases || self.spaces[first..].iter().any(|space| space.enter(&root).is_some()) {
                continue;
            }
            let rooted = condition.mapped(&root, identity);
            let question = framed.question(&spec.turns, &rooted, moves)?;
            if question.goals.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let too_split = || {
                let message = format!(
                    "the moves split this goal's states into more than {TABLES} separate sets"
                );
                Err(Diagnostic::new(message).label(&spec.goal.span, "allow more moves").into())
            };
            if self.spaces.len() - first == TABLES {
                return too_split();
            }
            let entry = match cosets {
                None if reached => Entry::Always,
                None => Entry::ByPattern,
                Some(positions) => {
                    let unseen = Projection::new(pieces, &[&rooted])?.ignored(pieces, positions)?;
                    let made = pieces.check(unseen.intersection(moves))?;
                    if unseen.index(&made) > TABLES as f64 {
                        return too_split();
                    }
                    Entry::Within(moves.clone(), unseen.transversal(&made))
                }
            };
            let back = (!root.is_identity()).then(|| root.inverse());
            self.spaces.push(Rooted { space: Space::new(&question, pieces.memory)?, back, entry });
        }
        Ok(())
    }

    pub fn spaces(&self) -> impl Iterator<Item = &Space> {
        self.spaces.iter().map(|rooted| &rooted.space)
    }

    /// Counts every space. What the tables take is taken off `resources`.
    pub fn tables<'a>(
        &'a self,
        symmetry: bool,
        resources: &mut Resources,
    ) -> Result<GoalTables<'a>> {
        let mut tables = Vec::new();
        for space in self.spaces() {
            let (table, bytes) = whole_table(space, symmetry, *resources)?;
            resources.memory = resources.memory.saturating_sub(bytes);
            tables.push(table);
        }
        let levels = tables.iter().flat_map(|table| &table.levels().counts);
        let distances = levels.map(|&(distance, _)| distance).sorted().dedup().collect_vec();
        if distances.len() > Rank::MAX as usize {
            let message =
                format!("this study's cases lie at more than {} different distances", Rank::MAX);
            return Err(Diagnostic::new(message).hint("use rounder costs").into());
        }
        Ok(GoalTables { spaces: self, tables, distances })
    }
}

pub(super) struct GoalTables<'a> {
    spaces: &'a GoalSpaces,
    tables: Vec<GridCensus<'a>>,
    /// All distances in any table, ascending.
    distances: Vec<u64>,
}

impl GoalTables<'_> {
    /// The rank of a position that an alternative cannot be reached from.
    pub fn top(&self) -> Rank {
        self.distances.len() as Rank
    }

    /// The distance that each rank below the top stands for.
    pub fn distances(&self) -> impl Iterator<Item = Cost> {
        let unit = self.spaces.spaces().next().map_or(Cost::ONE, |space| space.unit);
        self.distances.iter().map(move |&distance| unit * distance)
    }

    pub fn rank(&self, alternative: usize, position: &Perm) -> Rank {
        let (spaces, symmetry) = &self.spaces.alternatives[alternative];
        let image = symmetry.as_ref().map(|by| position.conjugate(by));
        let distance = spaces.clone().find_map(|at| {
            let state = self.spaces.spaces[at].enter(image.as_ref().unwrap_or(position))?;
            Some(self.tables[at].distance(&state))
        });
        distance.map_or(self.top(), |distance| {
            self.distances.partition_point(|&d| d < distance) as Rank
        })
    }
}
