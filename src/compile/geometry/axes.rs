//! Gathering the planes of all `cut` lines by axis, and checking that no turn jumbles.

use glam::DVec3;
use itertools::Itertools;
use puzzlec_base::{Diagnostic, Mistakes, Span, all, mistake};

use super::body::{Body, End, Feature, Isometry};
use super::{NEAR, SNAP, is_near};
use crate::puzzle::{FaceNames, limits};
use crate::syntax::tree::{Cut, Directions, Planes, Spanned};

/// Parallel planes, and the layers between them.
pub(super) struct Axis {
    /// Layers are counted from this end.
    pub top: End,
    /// The other end, if layers are named from it too.
    pub bottom: Option<End>,
    /// The planes' heights toward the top, falling.
    pub planes: Vec<f64>,
    /// How many turns of a layer make a full circle.
    pub order: usize,
    /// The first line that cuts the axis.
    pub span: Span,
}

/// Where a motion takes an axis, and whether it arrives upside down.
pub(super) type Arrival = (usize, bool);

impl Axis {
    pub fn layers(&self) -> usize {
        self.planes.len() + 1
    }

    /// Whether `direction` points to its bottom. `None` if it is not along the axis at all.
    pub fn is_against(&self, direction: DVec3) -> Option<bool> {
        let is_along = |sign: f64| is_near(self.top.direction, direction * sign);
        [1.0, -1.0].into_iter().find(|&sign| is_along(sign)).map(|sign| sign < 0.0)
    }

    /// The same layer, counted from the bottom if `is_flipped`.
    pub fn flip(&self, layer: usize, is_flipped: bool) -> usize {
        if is_flipped { self.planes.len() - layer } else { layer }
    }

    /// Where `motion` takes the axis. `None` if the planes there are different, or missing.
    pub fn arrival(&self, motion: &Isometry, axes: &[Axis]) -> Option<Arrival> {
        let direction = motion.image(self.top.direction);
        let mut found = axes.iter().enumerate();
        let (index, is_flipped) = found.find_map(|(i, to)| Some((i, to.is_against(direction)?)))?;
        let mut planes = axes[index].planes.clone();
        if is_flipped {
            planes = planes.iter().rev().map(|height| -height).collect();
        }
        let agree = |(a, b): (&f64, &f64)| (a - b).abs() < NEAR;
        (planes.len() == self.planes.len() && planes.iter().zip(&self.planes).all(agree))
            .then_some((index, is_flipped))
    }
}

/// The axes that have a plane, by the precedence of their tops.
pub(super) fn gather(cuts: &[Cut], body: &Body, mistakes: &mut Mistakes) -> Option<Vec<Axis>> {
    let mut axes = Vec::new();
    let add_line = |cut: &Cut| {
        for end in ends(&cut.directions, body, mistakes)? {
            let heights = heights(&cut.planes, end, body, mistakes)?;
            mistakes.keep(add_planes(&mut axes, end, &heights, body, &cut.span))?;
        }
        Some(())
    };
    all(cuts.iter().map(add_line))?;
    axes.retain(|axis| !axis.planes.is_empty());
    if axes.is_empty() {
        mistakes.add(
            mistake!("these cuts leave the {} in one piece", body.solid.name)
                .label(&cuts[0].span, "one layer needs no cut")
                .hint("cut it into 2 or more layers"),
        );
        return None;
    }
    axes.sort_by_key(|axis| (axis.top.feature, body.ranks(&axis.top.faces)));
    // One line makes many axes, and the rest would only repeat the news.
    for index in 0..axes.len() {
        axes[index].order = mistakes.keep(order(&axes[index], &axes, body))?;
    }
    Some(axes)
}

fn ends<'a>(written: &Directions, body: &'a Body, mistakes: &mut Mistakes) -> Option<Vec<&'a End>> {
    let feature = match written {
        Directions::Faces => Feature::Face,
        Directions::Edges => Feature::Edge,
        Directions::Vertices => Feature::Vertex,
        Directions::Named(names) => {
            return all(names.iter().map(|name| mistakes.keep(end_named(name, body))));
        }
    };
    Some(body.ends.iter().filter(|end| end.feature == feature).collect())
}

fn end_named<'a>(name: &Span, body: &'a Body) -> Result<&'a End, Diagnostic> {
    let piece = FaceNames(&body.solid.faces).read(name.text()).filter(|p| p.locators.is_empty());
    let faces = piece.map(|piece| body.by_precedence(piece.faces.into_iter()));
    body.ends.iter().find(|end| Some(&end.faces) == faces.as_ref()).ok_or_else(|| {
        let examples = body.ends.iter().dedup_by(|a, b| a.feature == b.feature);
        let examples = examples.map(|end| format!("`{}`", body.spell(&end.faces))).join(", ");
        mistake!("a {} has no `{}` to cut", body.solid.name, name.text())
            .label(name, "not a face, a vertex or an edge")
            .hint(format!(
                "write `face`, `vertex` or `edge` for all, or name some, like {examples}"
            ))
    })
}

/// The heights toward `end` of the planes of one line.
fn heights(planes: &Planes, end: &End, body: &Body, mistakes: &mut Mistakes) -> Option<Vec<f64>> {
    let (top, bottom) = (body.reach(end.direction), -body.reach(-end.direction));
    let depths = match planes {
        Planes::At(depths) => depths,
        Planes::Even(count) => {
            let layers = mistakes.keep(layer_count(count))?;
            let height = |plane| top + (bottom - top) * plane as f64 / layers as f64;
            return Some((1..layers).map(height).collect());
        }
    };
    let scale = if end.feature == Feature::Face { top } else { 1.0 };
    let height = |depth: &Spanned<f64>| {
        let height = depth.value * scale;
        if bottom + SNAP < height && height < top - SNAP {
            return Ok(height);
        }
        let [bottom, top] = [bottom, top].map(|end| (end / scale * 1e4).round() / 1e4);
        Err(mistake!("this cut misses the {}", body.solid.name)
            .label(&depth.span, format!("the depth must be more than {bottom} and less than {top}"))
            .hint("a depth is measured from the centre, and a face is 1 away: 0 cuts in half"))
    };
    all(depths.iter().map(|depth| mistakes.keep(height(depth))))
}

fn layer_count(count: &Spanned<f64>) -> Result<usize, Diagnostic> {
    if count.value > limits::LAYERS as f64 {
        return Err(too_many_layers(&count.span));
    } else if count.value >= 1.0 && count.value.fract() == 0.0 {
        return Ok(count.value as usize);
    }
    Err(Diagnostic::new("the number of layers must be a whole number, 1 or more")
        .label(&count.span, format!("this is {}", count.value))
        .hint("`into 3` makes three layers, and `at 1/3` one cut at that depth"))
}

fn too_many_layers(span: &Span) -> Diagnostic {
    Diagnostic::new("there are too many cuts")
        .label(span, "this makes too many layers")
        .hint(format!("the limit is {} layers on an axis", limits::LAYERS))
}

fn add_planes(
    axes: &mut Vec<Axis>,
    end: &End,
    heights: &[f64],
    body: &Body,
    span: &Span,
) -> Result<(), Diagnostic> {
    let index = axes.iter().position(|axis| axis.is_against(end.direction).is_some());
    let index = index.unwrap_or_else(|| {
        // A tetrahedron's vertex is opposite a face, which gives names only if it is cut too.
        let other = body.end_toward(-end.direction);
        let ends = other.filter(|other| other.feature == end.feature).into_iter().chain([end]);
        let mut ends = ends.cloned().sorted_by_key(|end| body.ranks(&end.faces));
        let top = ends.next().expect("there is `end`");
        let span = span.clone();
        axes.push(Axis { top, bottom: ends.next(), planes: Vec::new(), order: 1, span });
        axes.len() - 1
    });
    let axis = &mut axes[index];
    let is_bottom = axis.is_against(end.direction) == Some(true);
    if is_bottom {
        axis.bottom = Some(end.clone());
    }
    axis.planes.extend(heights.iter().map(|&height| if is_bottom { -height } else { height }));
    axis.planes.sort_by(|a, b| b.total_cmp(a));
    axis.planes.dedup_by(|a, b| (*a - *b).abs() < SNAP);
    if axis.layers() > limits::LAYERS { Err(too_many_layers(span)) } else { Ok(()) }
}

/// A layer turns by the least angle that keeps the solid's shape. That must keep the cuts too.
fn order(axis: &Axis, axes: &[Axis], body: &Body) -> Result<usize, Diagnostic> {
    let jumbles = || Diagnostic::new("this cut makes the puzzle jumble");
    let (name, solid) = (body.spell(&axis.top.faces), body.solid.name);
    let Some(order) = body.orders(axis.top.direction).next() else {
        return Err(jumbles()
            .label(&axis.span, format!("every turn about {name} changes the {solid}'s shape"))
            .hint("cut it only where a turn keeps its shape, as one about a face does"));
    };
    let turn = Isometry::turn(axis.top.direction, order);
    let Some(other) = axes.iter().find(|other| other.arrival(&turn, axes).is_none()) else {
        return Ok(order);
    };
    let from = body.spell(&other.top.faces);
    let to = body.end_toward(turn.image(other.top.direction));
    let to = body.spell(&to.expect("the turn keeps the solid").faces);
    let label = format!("a turn about {name} takes the cuts at {from} to {to}, where they differ");
    let mistake = jumbles().label(&other.span, label).hint(format!("cut {from} and {to} alike"));
    let turner = format!("this lets {name} turn by {}°", 360 / order);
    Err(if axis.span == other.span { mistake } else { mistake.label(&axis.span, turner) })
}
