//! Results and mistakes, written out for people and for scripts.
//!
//! Text is always written with its colours. `cli` strips them when no terminal is reading.

mod algorithm_set;
mod analysis;
mod applied;
mod cache;
mod catalogue;
mod document;
mod escape;
mod geometry;
mod json;
mod memo;
mod number;
mod picture;
mod plot;
mod scrambles;
mod sheet;
mod solutions;
mod summary;
mod verdict;

pub(crate) use cache::CacheReport;
pub(crate) use escape::{inert, json as json_line};
pub(crate) use json::Object;
pub(crate) use picture::{Caption, Flat, Look, Patch, Picture, frame};
pub(crate) use plot::plot;
pub(crate) use scrambles::{ScrambleReport, chance_in_words};
pub(crate) use solutions::SolveReport;
pub(crate) use verdict::{Verdict, Verdicts};

use document::Document;
use serde::Serialize;

/// The forms that a result can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
}

/// A result that can be written in every [`Format`].
pub(crate) trait Report {
    /// What a person reads, as text or as Markdown.
    fn document(&self) -> Document;

    /// The JSON form, without its version.
    fn fields(&self) -> impl Serialize;

    fn json(&self) -> impl Serialize {
        json::versioned(self.fields())
    }

    /// The rows of the CSV form, after a row of column names.
    fn records(&self) -> Vec<Vec<String>>;

    fn render(&self, format: Format) -> String {
        match format {
            Format::Text => self.document().text(),
            Format::Markdown => self.document().markdown(),
            Format::Json => escape::json(&self.json()),
            Format::Csv => escape::csv(&self.records()),
        }
    }
}

fn strings<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).into()
}

/// A sequence, so that an empty one can still be seen.
fn or_no_moves(sequence: &str) -> String {
    if sequence.is_empty() { crate::puzzle::NO_MOVES } else { sequence }.to_owned()
}
