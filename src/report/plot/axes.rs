//! The two axes: their ranges, ticks, grid and titles.

use itertools::Itertools;
use svg::node::element::{Group, Line};

use super::scale::{self, Scale};
use super::series::{Point, Series};
use super::{FAINT_INK, MARGIN, RULE, WIDTH, px, text};

const TOP: f64 = 84.0;
pub(super) const BOTTOM: f64 = 384.0;
const RIGHT: f64 = WIDTH - MARGIN;
/// Where the titles under the axes end.
pub(super) const END: f64 = BOTTOM + 52.0;

const MAX_SHARE_STEPS: f64 = 7.0;
/// The gap between a tick's label and its axis.
const GAP: f64 = 8.0;

/// What the horizontal axis marks.
#[derive(Clone, PartialEq)]
pub(super) enum Across {
    /// Numbers from 0.
    Distances,
    /// Numbers from the least that occurs.
    Numbers,
    /// A name at each of 0, 1, 2, …
    Names(Vec<String>),
}

pub(super) struct Axes {
    across: Across,
    /// The least place that may have a tick.
    start: f64,
    distance: Scale,
    /// The vertical scale, of shares or else of their logarithms.
    share: Scale,
    share_step: f64,
    /// The least difference between two distances.
    spacing: f64,
    whole_distances: bool,
    pub logarithmic: bool,
}

impl Axes {
    pub fn new(series: &[Series], across: &Across) -> Self {
        let points = || series.iter().flat_map(|series| &series.points);
        // The first depths grow geometrically, so on a linear scale only the last would show.
        let logarithmic = series.iter().all(|series| series.is_partial);
        let (values, share_step) = if logarithmic {
            let logs = points().filter_map(|point| point.log_share).minmax().into_option();
            let (least, most) = logs.unwrap_or_default();
            let step = scale::round_step(((most - least) / MAX_SHARE_STEPS).max(1.0));
            let low = ((least / step).ceil() - 1.0) * step;
            ((low, (most / step).ceil() * step), step)
        } else {
            // A little headroom leaves space for the figure over the tallest bar.
            let most = points().map(Point::top).reduce(f64::max).filter(|most| *most > 0.0);
            let most = (most.unwrap_or(1.0) * 1.04).min(1.0);
            let step = scale::round_step(most / MAX_SHARE_STEPS);
            ((0.0, (most / step - 1e-9).ceil() * step), step)
        };
        let share = Scale { values, coordinates: (BOTTOM, TOP) };
        let labels = share.ticks(share_step).map(|tick| share_label(tick, logarithmic));
        let widest = labels.map(|label| text::width(&label, text::SIZE)).fold(0.0, f64::max);

        let distances = points().map(|point| point.distance).sorted_by(f64::total_cmp);
        let distances = distances.dedup().collect_vec();
        let gaps = distances.iter().tuple_windows().map(|(near, far)| far - near);
        let spacing = gaps.reduce(f64::min).unwrap_or(1.0);
        let farthest = distances.last().copied().unwrap_or_default();
        let start = distances.first().filter(|_| *across == Across::Numbers).map_or(0.0, |&it| it);
        let padding = (spacing * 0.6).max((farthest - start) * 0.012);
        let distance = Scale {
            values: (start - padding, farthest + padding),
            coordinates: ((MARGIN + 26.0 + widest + GAP).round(), RIGHT),
        };
        let whole_distances = distances.iter().all(|distance| distance.fract() == 0.0);
        let across = across.clone();
        Self { across, start, distance, share, share_step, spacing, whole_distances, logarithmic }
    }

    pub fn x(&self, distance: f64) -> f64 {
        self.distance.place(distance)
    }

    /// The height of a share on the linear scale.
    pub fn y(&self, share: f64) -> f64 {
        self.share.place(share)
    }

    /// The point's height. `None` for a share of 0, which has no place on a log scale.
    pub fn height_of(&self, point: &Point) -> Option<f64> {
        let value = if self.logarithmic { point.log_share? } else { point.share() };
        Some(self.share.place(value))
    }

    /// The width that each distance has to itself.
    pub fn slot(&self) -> f64 {
        self.x(self.spacing) - self.x(0.0)
    }

    pub fn draw(&self, distance_title: &str) -> Group {
        let left = self.distance.coordinates.0;
        let mut shares = Group::new().set("text-anchor", "end").set("fill", FAINT_INK);
        for tick in self.share.ticks(self.share_step) {
            let y = self.share.place(tick);
            let label = text::at(left - GAP, y + 4.5, &share_label(tick, self.logarithmic));
            shares = shares.add(line((left, y), (RIGHT, y), RULE)).add(label);
        }
        let mut distances = Group::new().set("text-anchor", "middle").set("fill", FAINT_INK);
        for tick in self.distance.ticks(self.distance_step()).filter(|tick| *tick >= self.start) {
            let (x, y) = (self.x(tick), BOTTOM + 20.0);
            let label = match &self.across {
                Across::Names(names) => {
                    let Some(name) = names.get(tick as usize) else { continue };
                    text::fitted(x, y, name, text::SIZE, self.slot() * self.distance_step())
                }
                _ => text::at(x, y, &scale::label(tick)),
            };
            distances = distances.add(line((x, BOTTOM), (x, BOTTOM + 5.0), FAINT_INK)).add(label);
        }

        let (middle, room) = (left.midpoint(RIGHT), RIGHT - left);
        let scale = if self.logarithmic { ", on a log scale" } else { "" };
        let upright =
            text::at(-TOP.midpoint(BOTTOM), MARGIN + 10.0, &format!("Share of cases{scale}"));
        let titles = Group::new()
            .set("text-anchor", "middle")
            .add(text::fitted(middle, BOTTOM + 42.0, distance_title, text::SIZE, room))
            .add(upright.set("transform", "rotate(-90)"));
        let base = line((left, BOTTOM), (RIGHT, BOTTOM), FAINT_INK);
        Group::new().add(shares).add(distances).add(base).add(titles)
    }

    /// The finest round step whose labels stay apart, and that is no finer than the distances.
    fn distance_step(&self) -> f64 {
        let (low, high) = self.distance.values;
        let (farthest, unit) = (if -low > high { low } else { high }, self.x(1.0) - self.x(0.0));
        let decimals = if self.whole_distances { "" } else { ".00" };
        let room = text::width(&format!("{farthest:.0}{decimals}"), text::SIZE) + 14.0;
        // Distances such as 1.5, 3 and 4.5 are best marked by themselves.
        let is_short = scale::label(self.spacing * 100.0).parse::<u64>().is_ok();
        if is_short && self.slot() >= room {
            self.spacing
        } else {
            scale::round_step((room / unit).max(self.spacing))
        }
    }
}

fn share_label(tick: f64, logarithmic: bool) -> String {
    match (logarithmic, tick.round() as i32 + 2) {
        (false, _) => format!("{}%", scale::label(tick * 100.0)),
        (true, power @ -2..) => format!("{}%", scale::label(10f64.powi(power))),
        (true, power) => format!("1e{power}%"),
    }
}

pub(super) fn line(from: (f64, f64), to: (f64, f64), colour: &str) -> Line {
    let line = Line::new().set("x1", px(from.0)).set("y1", px(from.1));
    line.set("x2", px(to.0)).set("y2", px(to.1)).set("stroke", colour)
}
