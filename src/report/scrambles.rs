//! What `scramble` prints. Each scramble is written as soon as it is known, so none is kept.

use std::fmt;

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use serde::Serialize;

use super::json::{self, Numeral};
use super::{Format, escape, inert, number, strings};
use crate::plan::Chance;

/// Writes scrambles one by one, as `scramble` prints them.
pub struct ScrambleReport<'a> {
    /// The puzzle's name.
    pub puzzle: &'a str,
    /// The seed of the scrambles.
    pub seed: u64,
    /// The form of the output.
    pub format: Format,
}

/// The fields before the scrambles.
#[derive(Serialize)]
struct Heading<'a> {
    puzzle: &'a str,
    seed: Numeral,
}

/// The fields after the scrambles, if they meet a condition.
#[derive(Serialize)]
struct Odds {
    count: Option<String>,
    total: Option<String>,
    probability: Option<f64>,
    exact_probability: String,
}

fn exactly(Chance { count, total }: &Chance) -> BigRational {
    BigRational::new(count.clone().into(), total.clone().into())
}

impl fmt::Display for Chance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rounded, exact) = (number::probability(&self.count, &self.total), exactly(self));
        let (count, total) = (number::count(&self.count), number::count(&self.total));
        write!(f, "Probability {rounded}, exactly {exact}: {count} of {total} positions")
    }
}

impl ScrambleReport<'_> {
    /// What is written for a scramble. They are counted from 1, and the first brings the heading.
    pub fn scramble(&self, count: usize, scramble: &str) -> String {
        let heading = if count == 1 { self.heading() } else { String::new() };
        let cell = scramble.replace('\n', " ");
        heading
            + &match self.format {
                Format::Text => {
                    let gap = if count > 1 && cell != scramble { "\n" } else { "" };
                    format!("{gap}{}\n", scramble.split('\n').map(inert).join("\n"))
                }
                Format::Markdown => format!("| {count} | {} |\n", escape::markdown(&cell)),
                Format::Csv => escape::csv(&[strings([&count.to_string(), &cell])]),
                Format::Json => {
                    let comma = if count == 1 { "" } else { "," };
                    format!("{comma}{}", escape::json(&scramble).trim_end())
                }
            }
    }

    fn heading(&self) -> String {
        match self.format {
            Format::Text => String::new(),
            Format::Markdown => "| Number | Scramble |\n|--:|---|\n".into(),
            Format::Csv => escape::csv(&[strings(["number", "scramble"])]),
            Format::Json => {
                let seed = json::integer(&self.seed.into());
                let top = json::versioned(Heading { puzzle: self.puzzle, seed });
                format!("{{{},\"scrambles\":[", members(&top))
            }
        }
    }

    /// What follows the last scramble. `chance` is that of the condition, if there is one.
    pub fn ending(&self, chance: Option<&Chance>) -> String {
        match (self.format, chance) {
            (Format::Markdown, Some(chance)) => {
                format!("\n{}\n", escape::markdown(&chance.to_string()))
            }
            (Format::Json, Some(chance)) => {
                let odds = Odds {
                    count: number::digits(&chance.count),
                    total: number::digits(&chance.total),
                    probability: exactly(chance).to_f64(),
                    exact_probability: exactly(chance).to_string(),
                };
                format!("],{}}}\n", members(&odds))
            }
            (Format::Json, None) => "]}\n".into(),
            _ => String::new(),
        }
    }
}

/// An object without its braces.
fn members(object: &impl Serialize) -> String {
    let line = escape::json(object);
    line[1..line.trim_end().len() - 1].to_owned()
}
