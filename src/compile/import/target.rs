//! A KPattern as a goal.
//!
//! The same kind of file is used for two things. A *position* says where pieces are to go. A *mask*
//! gives pieces new labels, and the goal is then to look solved. Both come to this: some marks say
//! what the pieces show at home, and the pattern says what the slots must show.

use std::sync::Arc;

use itertools::Itertools;
use num_integer::Integer;
use puzzlec_base::{Diagnostic, Source, Span};
use puzzlec_group::Point;

use super::json;
use super::position::told_apart;
use crate::puzzle::{Goal, GoalKind, Mark, Orbit, Puzzle};
use crate::syntax::check_size;

impl Puzzle {
    /// Declares the KPattern in `source` as a goal, under the source's name. From then on, positions
    /// in rows may have its labels.
    pub(crate) fn adopt_pattern(&mut self, source: &Arc<Source>) -> Result<(), Diagnostic> {
        check_size(source)?;
        let json = json::value(source)?;
        let span = json.start().spelled(&source.name);
        let mut parts = Vec::new();
        for (orbit, pattern) in self.orbits.iter().zip(self.read_pattern(&json)?) {
            let solved = self.marks(orbit);
            let pattern = masked(&solved, pattern);
            let at_home = at_home(&solved, &pattern);
            parts.extend(counts(orbit, &at_home, &pattern, &span));
            self.mask.insert(orbit.name.clone(), at_home);
        }
        self.goals.push((source.name.clone(), Goal { span, kind: GoalKind::All(parts) }));
        Ok(())
    }
}

/// A pattern that tells alike pieces apart, as the puzzle shows it. Any other is left as it is.
fn masked(solved: &[Mark], pattern: Vec<Mark>) -> Vec<Mark> {
    let Some(numbered) = told_apart(solved, pattern.iter().map(|mark| Some(mark.label))) else {
        return pattern;
    };
    let shown = |mark: Mark| {
        let own = solved[(mark.label - numbered[0].label) as usize];
        let period = own.period.gcd(&mark.period);
        Mark { label: own.label, twist: mark.twist % period, period }
    };
    pattern.into_iter().map(shown).collect()
}

/// What each piece shows at home, in the pattern's terms.
///
/// A label that occurs as often as in the solved orbit stands for those same pieces, and one other
/// label may stand for all the rest. The orbit is a mask if it has more such labels, or if its labels
/// merely count up from 0.
fn at_home(solved: &[Mark], pattern: &[Mark]) -> Vec<Mark> {
    let [had, has] = [solved, pattern].map(|marks| marks.iter().counts_by(|mark| mark.label));
    let is_kept = |label: &i64| had.get(label) == has.get(label);
    let others = has.keys().filter(|label| !is_kept(label)).count();
    let counts_up = pattern.iter().map(|mark| mark.label).unique().eq(0..has.len() as i64);
    if others > 1 || others == 1 && counts_up {
        return pattern.to_vec();
    }
    let kind = |mark: &Mark| Some(mark.label).filter(is_kept);
    let mut stock = pattern.iter().rev().into_group_map_by(|mark| kind(mark));
    let home = |own: &Mark| {
        let shown = stock.get_mut(&kind(own)).and_then(Vec::pop).expect("the counts agree");
        let twist = if is_kept(&own.label) { own.twist % shown.period } else { shown.twist };
        Mark { twist, ..*shown }
    };
    solved.iter().map(home).collect()
}

/// For each colour: that its stickers fill the places where the pattern has it.
fn counts(orbit: &Orbit, at_home: &[Mark], pattern: &[Mark], span: &Span) -> Vec<Goal> {
    let [stickers, mut places] = [at_home, pattern].map(|marks| {
        orbit.shades(marks).into_iter().zip(orbit.stickers().map(|at| at as Point)).into_group_map()
    });
    let telling = stickers.into_iter().filter(|(_, own)| own.len() < orbit.stickers().len());
    let count = |(shade, stickers): (_, Vec<Point>)| {
        let (places, all) = (places.remove(&shade).unwrap_or_default(), stickers.len());
        Goal { span: span.clone(), kind: GoalKind::Count { places, stickers, range: all..=all } }
    };
    telling.sorted().map(count).collect()
}
