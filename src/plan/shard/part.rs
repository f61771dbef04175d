//! One study's part of a share. The names of these fields are stored: see [`format`](super::format).

use itertools::Itertools;
use num_bigint::BigUint;

use puzzlec_base::{Result, units::duration};
use puzzlec_census::{Levels, MeetInTheMiddle};
use puzzlec_space::Space;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr as Text};

use super::format::StudyRecord;
use crate::plan::analysis::{Explanation, Reach, Study};
use crate::plan::analyze::{Engine, LookUp, StudyPlan, scrambled_mean};
use crate::plan::census::Scale;
use crate::plan::writer::Route;
use crate::puzzle::Cost;
use crate::store::fingerprint;

#[derive(Serialize, Deserialize)]
pub(super) struct Part {
    /// The study, with no rows unless this share counted it whole.
    #[serde(with = "StudyRecord")]
    pub study: Study,
    pub split: Split,
    /// What these mean is the split's to say. They add up over the shares.
    #[serde(with = "As::<Vec<Text>>", rename = "partial_counts")]
    pub counts: Vec<u128>,
    /// The first few of this share's hardest cases.
    pub hardest: Vec<HardCase>,
}

/// How a study is split, which is the same in all its shares.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Split {
    Whole { owner: usize },
    Cases(ByCases),
    Cosets(ByCosets),
}

/// The counts are of the cases at each of `distances`, and then of the unsolvable ones.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct ByCases {
    /// A hash of the tasks that were dealt.
    pub layout: String,
    /// What one case counts for.
    pub weight: u64,
    #[serde(with = "As::<Vec<Text>>")]
    pub distances: Vec<Cost>,
    /// The options `depth` and `hardest`.
    #[serde(with = "As::<Option<Text>>")]
    pub depth: Option<f64>,
    pub hardest: Option<usize>,
}

/// The counts are of the classes of the space at each distance up to the depth.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct ByCosets {
    /// A hash of the tasks that were dealt.
    pub layout: String,
    /// What one class counts for.
    pub weight: u64,
    #[serde(with = "As::<Text>")]
    pub classes: BigUint,
    /// Each cost, with the number of steps that have it.
    pub steps: Vec<(u64, usize)>,
    pub counting_bound: u64,
    #[serde(flatten)]
    pub scale: Scale,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HardCase {
    /// The task that met it. An unsharded count lists its cases in the order of tasks.
    pub task: usize,
    /// A hash of what tells it from other cases.
    pub case: String,
    pub scramble: Option<String>,
}

/// Why a study is not split, in words.
pub(super) fn unsplit(owner: usize, reason: &str) -> String {
    format!("none, as {reason}: share {owner} counts it all")
}

const IS_SMALL: &str = "its cases are few";

impl<'a> StudyPlan<'a> {
    /// Does this share's part. `owner` picks the share for a study that cannot be split.
    pub(super) fn part(self, owner: impl FnOnce() -> usize) -> Result<Part> {
        let reason = match &self.engine {
            Engine::LookUp(plan) => return self.by_cases(plan),
            Engine::Unplanned(space, _) => match self.cosets(space)? {
                Ok(cosets) => return self.by_cosets(space, cosets),
                Err(reason) => reason,
            },
            _ => IS_SMALL,
        };
        let (owner, shard) = (owner(), self.options.shard());
        if shard.count > 1 {
            let name = &self.spec.name;
            let note = format!("`{name}` is not split, as {reason}. Share {owner} counts it all.");
            self.resources.progress.note(&note);
        }
        let study = if shard.number == owner { self.run()? } else { Study::empty(self.spec) };
        Ok(Part { study, split: Split::Whole { owner }, counts: Vec::new(), hardest: Vec::new() })
    }

    pub(super) fn explain_part(self, owner: impl FnOnce() -> usize) -> Result<Explanation> {
        let count = self.options.shard().count;
        let reason = match &self.engine {
            Engine::LookUp(_) => None,
            Engine::Unplanned(space, _) => match self.cosets(space)? {
                Ok(cosets) => {
                    let mut facts = vec![
                        ("study", self.spec.name.clone()),
                        ("split", format!("by cosets, among {count}")),
                        ("positions", space.positions().to_string()),
                    ];
                    facts.extend(cosets.facts());
                    let time = duration(cosets.nanoseconds());
                    facts.push(("time", format!("about {time} for a share on one core")));
                    return Ok(Explanation(facts));
                }
                Err(reason) => Some(reason),
            },
            _ => Some(IS_SMALL),
        };
        let split = reason.map_or(format!("by cases, among {count}"), |it| unsplit(owner(), it));
        let Explanation(mut facts) = self.planned()?.explain();
        facts.insert(1, ("split", split));
        Ok(Explanation(facts))
    }

    fn cosets(
        &self,
        space: &'a Space,
    ) -> Result<std::result::Result<MeetInTheMiddle<'a>, &'static str>> {
        let depth = match self.options.reach {
            Reach::Depth(depth) => Scale::of(space).distance(depth),
            Reach::Budget => return Ok(Err("it is given no depth")),
            Reach::Complete => return Ok(Err("it is counted to the end")),
        };
        let shares = self.options.shard().count;
        MeetInTheMiddle::new(space, depth, shares, !self.options.no_symmetry, self.resources)
    }

    fn by_cosets(&self, space: &Space, cosets: MeetInTheMiddle) -> Result<Part> {
        let counted = cosets.count(self.options.shard())?;
        let split = ByCosets {
            layout: format!("{:032x}", counted.split),
            weight: space.merges.len() as u64,
            classes: space.classes.clone(),
            steps: Levels::steps_of(space),
            counting_bound: space.counting_bound(),
            scale: Scale::of(space),
        };
        let study = Study { total: space.positions(), ..Study::empty(self.spec) };
        Ok(Part { study, split: Split::Cosets(split), counts: counted.counts, hardest: Vec::new() })
    }

    fn by_cases(&self, plan: &LookUp) -> Result<Part> {
        let mut study = Study::empty(self.spec);
        let counted = plan.count(&mut study, self.resources)?;
        // A merge takes all but the counts from the first share.
        if self.options.shard().number == 1 {
            study.scrambled_mean =
                scrambled_mean(self.framed, self.spec, self.options, &study, self.resources)?;
        }
        let depth = match self.options.reach {
            Reach::Depth(depth) => Some(depth),
            _ => None,
        };
        // Only the merge knows how many are listed, and it cannot write a scramble.
        let most = self.options.hardest.unwrap_or(Study::FEW);
        let (tasks, cases): (Vec<_>, Vec<Route>) =
            plan.hardest(&counted).take(most).map(|(task, it)| (task, (it, Vec::new()))).unzip();
        let projection = &plan.cases.projection;
        let written = Self::scrambles(self.framed, self.spec, projection, &cases, self.resources)?;
        let hard = |(task, (case, _), scramble): (_, &Route, _)| HardCase {
            task,
            case: fingerprint(&projection.name(case)),
            scramble,
        };
        let hardest = itertools::izip!(tasks, &cases, written).map(hard).collect_vec();
        let split = ByCases {
            layout: plan.layout(),
            weight: counted.weight,
            distances: counted.distances,
            depth,
            hardest: self.options.hardest,
        };
        Ok(Part { study, split: Split::Cases(split), counts: counted.counts, hardest })
    }
}
