//! What `algs --sheet` writes: one HTML page, with a picture of each case. It has no script or link.

use itertools::Itertools;
use puzzlec_group::Perm;

use super::escape::html;
use super::summary::written;
use super::{Picture, number};
use crate::plan::{Algorithm, AlgorithmSet, SetCase, Verdict};
use crate::puzzle::Sequence;

const STYLE: &str = include_str!("sheet.css");

impl AlgorithmSet {
    /// An HTML page, with a picture of each case.
    pub fn sheet(&self) -> String {
        let (puzzle, spec) = (&self.puzzle, &self.spec);
        let (picture, seen) = (Picture::new(puzzle), puzzle.seen_in(spec));
        let looks = |position: &Perm| picture.looks_in(puzzle, position, Some(&seen));
        let position = |case: &SetCase| puzzle.play(&Sequence::of(case.setup.as_ref()?)).ok();
        let cases = self.cases.iter().map(|case| Some(looks(&position(case)?))).collect_vec();
        let solved = looks(&Perm::identity(puzzle.colours.len()));
        let all = cases.iter().flatten().map(Vec::as_slice).collect_vec();
        let view = picture.view_for(puzzle, &solved, &all);
        let patches = view.as_ref().unwrap_or(&picture.patches);

        let mut cards = String::new();
        for ((number, probability, case), looks) in self.numbered().zip(&cases) {
            let title = format!("Case {number}");
            let drawn = looks.as_ref().map(|looks| picture.drawing(patches, looks, &title));
            let setup = self.setup(case).filter(|setup| !setup.is_empty());
            cards += &format!(
                "<li>{}\n<div><h2>{title} <small>{probability}</small></h2>\n{}{}</div></li>\n",
                drawn.map(|svg| svg.to_string()).unwrap_or_default(),
                self.algorithms(case),
                setup
                    .map(|it| format!("<p class=\"setup\">Setup: {}</p>", html(&it)))
                    .unwrap_or_default(),
            );
        }
        let facts = [
            ("From", spec.from.as_ref().map(written).unwrap_or_default()),
            ("Goal", self.written_goal()),
            ("Moves", spec.turns.listed.join(" ")),
            ("Metric", spec.turns.metric.clone()),
        ];
        let facts = facts.iter().filter(|(_, value)| !value.is_empty());
        let facts =
            facts.map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>", html(value))).join("");
        let (name, class) = (html(&puzzle.name), if view.is_some() { "faces" } else { "nets" });
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{name}: algorithms</title>\n<style>\n{STYLE}</style>\n<h1>{name}</h1>\n\
             <dl>{facts}</dl>\n<ol class=\"{class}\">\n{cards}</ol>\n</html>\n"
        )
    }

    fn algorithms(&self, case: &SetCase) -> String {
        let line = |algorithm: &Algorithm| {
            let (moves, length) = (html(&self.whole(algorithm)), number::cost(&algorithm.length));
            match case.is_solved {
                true => format!("<p>Solved <code>{moves}</code></p>\n"),
                false => format!("<p><code>{moves}</code> <small>{length}</small></p>\n"),
            }
        };
        match &case.verdict {
            Verdict::Solved { algorithms, .. } => algorithms.iter().map(line).collect(),
            Verdict::TooLong => "<p>None within the greatest length</p>\n".into(),
            Verdict::Unreachable => "<p>Unsolvable with these moves</p>\n".into(),
        }
    }
}
