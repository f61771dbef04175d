//! Whether two cases of a move can apply at once.
//!
//! Most guards exclude each other outright. Others do so only in the positions that the moves
//! reach, and those are then walked, told apart only by what the guards look at.

use indexmap::IndexMap;
use itertools::Itertools;
use puzzlec_group::Perm;
use rustc_hash::FxBuildHasher;

use super::blocking::Blocking;
use crate::puzzle::{Case, MoveKind, Power, Puzzle, limits};

/// Two cases that both apply.
#[derive(Clone, Debug)]
pub(crate) struct Overlap {
    pub cases: [usize; 2],
    /// A sequence after which they do. `None` if there are too many shapes to rule it out.
    after: Option<Vec<Power>>,
}

impl Puzzle {
    pub(crate) fn overlap(&self, cases: &[Case]) -> Option<Overlap> {
        let meet = |&[a, b]: &[usize; 2]| cases[a].guard.and(&cases[b].guard).is_some();
        let unsettled =
            Overlap { cases: (0..cases.len()).array_combinations().find(meet)?, after: None };
        let Some(steps) = self.single_steps() else { return Some(unsettled) };

        let marks = self.shape_marks();
        let mut shapes = IndexMap::<_, _, FxBuildHasher>::default();
        shapes.insert(marks.clone(), (Perm::identity(marks.len()), None));
        let most = limits::SEQUENCE_WORK / 16 / marks.len().max(1) / steps.len().max(1);
        for at in 0..most {
            let position = shapes.get_index(at)?.1.0.clone();
            let mut applying = cases.iter().positions(|case| case.guard.allows(&position));
            if let Some(cases) = applying.next_array() {
                let way = std::iter::successors(shapes[at].1, |&(from, _): &(usize, Power)| {
                    shapes[from].1
                });
                let mut after = way.map(|(_, power)| power).collect_vec();
                after.reverse();
                return Some(Overlap { cases, after: Some(after) });
            }
            for (power, case) in steps.iter().filter(|(_, case)| case.guard.allows(&position)) {
                let next = position.then(&case.perm);
                shapes.entry(next.carry(&marks)).or_insert((next, Some((at, *power))));
            }
        }
        Some(unsettled)
    }

    /// Each case of each move and of its inverse. A requirement can bar a step and allow two, so
    /// none is heeded.
    fn single_steps(&self) -> Option<Vec<(Power, Case)>> {
        let (mut blocking, mut steps) = (Blocking::new(self).ok()?, Vec::new());
        let bases = self.moves.iter().positions(|declared| declared.kind == MoveKind::Move);
        for (amount, base) in [1, -1].into_iter().cartesian_product(bases) {
            let power = Power { base, amount };
            steps.extend(blocking.unrequired(power).ok()?.into_iter().map(|case| (power, case)));
        }
        Some(steps)
    }

    /// Where an overlap is, in words.
    pub(crate) fn whereabouts(&self, overlap: &Overlap) -> String {
        match overlap.after.as_deref() {
            None => "in a position that may be reachable".to_owned(),
            Some([]) => "in the solved position".to_owned(),
            Some(after) => format!("after `{}`", self.spell(after)),
        }
    }
}
