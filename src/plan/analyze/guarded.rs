//! Planning a study of a puzzle whose moves can be blocked.
//!
//! There is no group to split into alternatives, so one space sees all that tells cases apart. Its
//! census is the answer, or else the table in which the listed or sampled cases are looked up.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_bigint::BigUint;
use puzzlec_base::{Diagnostic, Result};
use puzzlec_census::{Census, Rank, Resources, Shard, sample};
use puzzlec_group::{Perm, Random};
use puzzlec_space::{Projection, ShapeGraph, ShapeState, Space};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::plan::analysis::{AnalyzeOptions, Explanation, Sample, Study};
use crate::plan::framed::FramedDefinition;
use crate::plan::phases::no_subgroup;
use crate::plan::whole_table::whole_table;
use crate::plan::writer::Route;
use crate::puzzle::{Condition, Cost, Question, StudySpec, Target};

pub(crate) struct GuardedStudy {
    pub space: Space,
    pub projection: Projection,
    /// With `from`, a position for each case.
    pub cases: Option<Vec<Perm>>,
    /// Without `from`, the graph that a sample is drawn from.
    graph: Option<ShapeGraph>,
}

impl GuardedStudy {
    pub fn new(
        framed: &FramedDefinition,
        spec: &StudySpec,
        options: &AnalyzeOptions,
    ) -> Result<Self> {
        let checked = |goal| {
            let condition = framed.condition(goal);
            if condition.atoms().iter().any(|atom| matches!(atom, Condition::Within { .. })) {
                return Err(no_subgroup(goal));
            }
            Ok(condition)
        };
        let (goal, from) = (checked(&spec.goal)?, spec.from.as_ref().map(checked).transpose()?);
        let told_apart = framed.puzzle.solved_condition(&spec.cases);
        let seen = [&goal, &told_apart].into_iter().chain(&from).collect_vec();
        let (projection, memory) =
            (Projection::new(framed.pieces(), &seen)?, framed.pieces().memory);

        let whole = framed.whole_question(&spec.turns);
        let unturned = Question { rotations: Vec::new(), ..whole.clone() };
        let graph = ShapeGraph::new(&unturned, framed.identity().clone(), framed.pieces())?;
        let meeting = |condition: &Condition| -> Result<Vec<Perm>> {
            let states =
                framed.shape_states_meeting(&graph, graph.merges.iter(), condition, &projection)?;
            Ok(states.iter().map(|state| graph.position(state)).collect())
        };
        let goals = Some(meeting(&goal)?).filter(|goals| !goals.is_empty());
        let goals = Some(goals.ok_or_else(|| super::out_of_reach(spec))?);
        let is_drawn = options.sample.is_some() && from.is_none();
        let merged =
            is_drawn.then(|| ShapeGraph::new(&whole, framed.identity().clone(), framed.pieces()));
        let question =
            Question { target: Target::Pattern(projection.colours.clone()), goals, ..whole };
        let space = Space::new(&question, memory)?;

        let class = |position: &Perm| space.class(&space.state_of(position));
        let cases = from.as_ref().map(meeting).transpose()?;
        let cases = cases.map(|all| all.into_iter().unique_by(class).collect());
        Ok(Self { space, projection, cases, graph: merged.transpose()? })
    }

    /// Whether its cases are looked up in a table, and not counted by a census.
    pub fn is_looked_up(&self) -> bool {
        self.cases.is_some() || self.graph.is_some()
    }

    fn total(&self) -> BigUint {
        self.cases.as_ref().map_or_else(|| self.space.positions(), |cases| cases.len().into())
    }

    /// A case, drawn uniformly.
    fn draw(&self, random: &mut Random) -> Perm {
        let Some(graph) = &self.graph else {
            let case = self.cases.as_ref().and_then(|it| it.choose(random));
            return case.expect("a study has a case").clone();
        };
        loop {
            let shape = random.random_range(0..graph.shapes() as u32);
            let state = ShapeState { shape, member: graph.group.random_element(random) };
            // A case is as many states of its shape as the shape's own symmetries make of it.
            let images = graph.self_symmetries(shape).map(|by| graph.follow(&state, by));
            let names = images.chain([state.clone()]).map(|it| self.projection.name(&it.member));
            if random.random_range(0..names.unique().count()) == 0 {
                return graph.position(&state);
            }
        }
    }

    /// Fills in `study`, and returns the hardest cases.
    pub fn look_up(
        &self,
        study: &mut Study,
        options: &AnalyzeOptions,
        resources: Resources,
    ) -> Result<Vec<Route>> {
        let (table, _) = whole_table(&self.space, !options.no_symmetry, resources)?;
        study.total = self.total();
        if let Some(size) = options.sample {
            let farthest = table.levels().counted.unwrap_or(0);
            let top = Rank::try_from(farthest + 1).map_err(|_| {
                Diagnostic::new("this study has too many distances to sample")
                    .hint("count it whole")
            })?;
            let draw =
                |random: &mut _| table.distance(&self.space.state_of(&self.draw(random))) as Rank;
            let counts = sample(size, options.seed, Shard::WHOLE, draw, top, resources)?;
            study.sample = Some(Sample { size, seed: options.seed });
            let distances = (0..=farthest).map(|distance| self.space.unit * distance).collect_vec();
            study.set_ranked(&distances, &counts, options.reach);
            return Ok(Vec::new());
        }
        let mut levels = BTreeMap::<Cost, Vec<&Perm>>::new();
        for case in self.cases.iter().flatten() {
            let distance = table.distance(&self.space.state_of(case));
            levels.entry(self.space.unit * distance).or_default().push(case);
        }

        let rows = levels.iter().map(|(&distance, cases)| (distance, cases.len().into()));
        study.set_counted(rows.collect(), self.space.unit.is_integer(), options.reach);
        let hardest = levels.into_values().next_back().unwrap_or_default().into_iter();
        Ok(hardest
            .take(study.hardest_to_list(options))
            .map(|it| (it.clone(), Vec::new()))
            .collect())
    }

    pub fn explain(&self, options: &AnalyzeOptions) -> Explanation {
        let cases =
            if options.sample.is_some() { "a uniform sample" } else { "a list of every case" };
        Explanation(vec![
            ("cases", self.total().to_string()),
            ("tables", format!("of {} states", self.space.classes)),
            ("engine", format!("{cases}, looked up in the table")),
        ])
    }
}
