//! Styles of scramble: which positions are drawn, and how they are written.

use itertools::Itertools;

use super::{Listed, Power, Puzzle};

/// The style that every puzzle has: any position, as a short sequence.
pub(crate) const PLAIN: &str = "plain";

/// A line of a scramble is `before`, `body` and `after`.
#[derive(Clone, Debug)]
pub(crate) struct Style {
    pub name: String,
    pub before: Vec<Choice>,
    pub body: Option<Body>,
    pub after: Vec<Choice>,
    /// Only a style with no body has more than one.
    pub lines: usize,
    /// The moves of the body. `None` for the metric's own.
    pub moves: Option<Vec<Listed>>,
    /// The least distance from solved, and the index of its metric.
    pub min_distance: f64,
    pub metric: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    /// A uniformly random position, perhaps in exactly so many moves.
    State(Option<usize>),
    /// So many random turns.
    Random(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Choice {
    /// Text that is printed as it is, and the moves that it is read as.
    Text(String, Vec<Power>),
    /// One of these, drawn afresh so many times.
    Among(Vec<Vec<Choice>>, usize),
}

impl Style {
    pub fn plain() -> Self {
        Self {
            name: PLAIN.into(),
            before: Vec::new(),
            body: Some(Body::State(None)),
            after: Vec::new(),
            lines: 1,
            moves: None,
            min_distance: 0.0,
            metric: 0,
        }
    }

    /// Whether `text` could be one of the several lines of a scramble.
    pub fn has_line(&self, text: &str) -> bool {
        self.lines > 1 && rests(&self.before, vec![text.trim_start()]).contains(&"")
    }
}

/// What can be left of any of `texts` after what `choices` write.
fn rests<'a>(choices: &[Choice], texts: Vec<&'a str>) -> Vec<&'a str> {
    choices.iter().fold(texts, |texts, choice| match choice {
        _ if texts.is_empty() => texts,
        Choice::Text(text, _) => {
            let rest = |rest: &'a str| {
                let mut words = text.split_whitespace();
                words.try_fold(rest, |rest, word| Some(rest.strip_prefix(word)?.trim_start()))
            };
            texts.into_iter().filter_map(rest).collect()
        }
        Choice::Among(options, times) => (0..*times).fold(texts, |texts, _| {
            options.iter().flat_map(|option| rests(option, texts.clone())).unique().collect()
        }),
    })
}

impl Puzzle {
    /// The definition whose styles serve: this one, or else the first fallback that has any.
    pub(crate) fn styled(&self) -> &Self {
        self.best_reader(|puzzle| puzzle.styles.is_empty())
    }
}
