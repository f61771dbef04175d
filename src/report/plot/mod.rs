//! What `analyze --plot` writes: a chart of each study's shares by distance, as SVG.
//!
//! The file stands alone. It has no script, style sheet or link, and uses the reader's own fonts.

mod axes;
mod legend;
mod marks;
mod scale;
mod series;
#[cfg(test)]
mod tests;
mod text;

use itertools::Itertools;
use svg::Document;
use svg::node::element::{Description, Rectangle, Title};

use super::escape;
use crate::plan::Analysis;
use axes::Axes;
use series::Series;

const WIDTH: f64 = 800.0;
/// The empty border round the chart.
const MARGIN: f64 = 24.0;

const PAPER: &str = "#ffffff";
const INK: &str = "#1f2328";
const FAINT_INK: &str = "#59636e";
const RULE: &str = "#e3e6ea";

/// The chart of all the studies.
pub(crate) fn plot(analysis: &Analysis) -> String {
    let series = Series::all(analysis);
    let axes = Axes::new(&series);
    let (legend, bottom) = legend::draw(&series, marks::are_bars(&series, &axes), axes::END);
    let height = bottom + MARGIN;

    let estimates = analysis.studies.iter().any(|study| study.sample.is_some());
    let subject = if estimates { "Estimated share" } else { "Share" };
    let subject = format!("{subject} of cases by distance to the goal");
    let whiskers = if estimates { ". Whiskers are 95% intervals" } else { "" };
    let title = format!("{}: {}", analysis.puzzle, subject.to_lowercase());
    let description = series.iter().map(Series::description).join(" ");

    let room = WIDTH - 2.0 * MARGIN;
    let heading = text::fitted(MARGIN, 38.0, &analysis.puzzle, 19.0, room).set("font-weight", 600);
    let subheading = text::at(MARGIN, 59.0, &(subject + whiskers)).set("fill", FAINT_INK);
    let document = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", text::SIZE)
        .set("fill", INK)
        .add(Title::new(escape::xml(&title)))
        .add(Description::new().add(svg::node::Text::new(escape::xml(&description))))
        // Dark ink needs its own paper on a dark page.
        .add(Rectangle::new().set("width", WIDTH).set("height", height).set("fill", PAPER))
        .add(heading)
        .add(subheading)
        .add(axes.draw(&distance_title(analysis)))
        .add(marks::draw(&series, &axes))
        .add(legend);
    format!("{document}\n")
}

fn distance_title(analysis: &Analysis) -> String {
    match analysis.studies.iter().map(|study| &study.metric).all_equal_value() {
        Ok(metric) => format!("Distance ({metric})"),
        Err(_) => "Distance, in each study's metric".into(),
    }
}

/// A coordinate, cut to a precision that keeps the file short and the same on every machine.
fn px(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
