//! All that the page needs to know of a puzzle, whatever its position.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::puzzles::Loaded;
use crate::puzzle::{FaceNames, Facelet, MoveKind, Power, SOLVED};
use crate::report::{Patch, Picture, frame};

/// A group of moves with more than this has buttons only for its first. The rest can be typed.
const BUTTONS: usize = 24;

impl Loaded {
    pub fn scene(&self) -> Value {
        let Self { puzzle, picture } = self;
        let (net, diagram) = picture.patches.split_at(picture.stickers());
        let framed =
            |patches: &[Patch], captions| (!patches.is_empty()).then(|| frame(patches, captions));
        let quick = puzzle.studies.iter().filter(|study| !study.slow).map(|study| &*study.name);
        let parameter = |(name, value): &(String, String)| json!({ "name": name, "value": value });
        let (patches, paint) = self.patches();
        json!({
            "name": puzzle.name,
            "parameters": puzzle.parameters.iter().map(parameter).collect_vec(),
            "metrics": puzzle.metrics.iter().map(|metric| &metric.name).collect_vec(),
            "studies": ([SOLVED].into_iter().chain(quick).collect_vec()),
            "buttons": self.buttons(),
            "looks": picture.looks,
            "patches": patches,
            "captions": picture.captions,
            "net": framed(net, &[]),
            "diagram": framed(diagram, &picture.captions),
            "paint": paint,
        })
    }

    /// The patches, and the colours to paint them with if each facelet has one.
    fn patches(&self) -> (Vec<Value>, Value) {
        let Self { puzzle, picture } = self;
        let key = |facelet: Facelet| (facelet.orbit, facelet.slot, facelet.side);
        let layout = puzzle.facelet_layout().unwrap_or_default();
        let numbers: HashMap<_, _> = layout.iter().copied().map(key).zip(0usize..).collect();
        let shapes = picture.surface.as_ref().map_or(&[][..], |surface| &surface.shapes);
        let patch = |(index, patch): (usize, &Patch)| {
            let slot = patch.facelet.map(|it| &puzzle.orbits[it.orbit].pieces[it.slot].name);
            let mut object = json!({ "slot": slot, "outline": patch.outline });
            if let Some((solid, shape)) = puzzle.solid.as_ref().zip(shapes.get(index)) {
                object["face"] = json!(solid.faces[shape.face]);
                object["corners"] = json!(shape.corners);
                object["normal"] = json!(solid.normal(shape.face));
                object["noon"] = json!(Picture::noon(solid, shape.face));
                object["facelet"] = json!(shape.facelet.and_then(|it| numbers.get(&key(it))));
            }
            object
        };
        let drawn = shapes.iter().filter_map(|shape| shape.facelet.map(key)).unique().count();
        let paint = puzzle.solid.as_ref().filter(|_| drawn > 0 && drawn == layout.len()).map(|solid| {
            let colour = |&face: &usize| {
                json!({ "face": solid.faces[face], "look": Picture::look_of_face(solid.colours[face]) })
            };
            json!({
                "colours": solid.facelet_order.iter().map(colour).collect_vec(),
                "separator": FaceNames(&solid.faces).separator(),
            })
        });
        (picture.patches.iter().enumerate().map(patch).collect(), json!(paint))
    }

    /// The default metric's moves, the other moves, and the rotations.
    fn buttons(&self) -> Value {
        let (puzzle, metric) = (&self.puzzle, &self.puzzle.metrics[0]);
        let listed = metric.listed.iter().chain(&metric.free).map(|it| it.power).collect_vec();
        let others = |kind: MoveKind| {
            let bases = puzzle.moves.iter().positions(|declared| declared.kind == kind);
            let bases = bases.filter(|&base| listed.iter().all(|power| power.base != base));
            bases.map(|base| Power { base, amount: 1 }).collect_vec()
        };
        let button = |&power: &Power| {
            let [forward, back] = [power, power.times(-1)].map(|it| puzzle.spell(&[it]));
            let name = puzzle.spell_by_name(power);
            (!forward.is_empty()).then(|| json!({ "name": name, "move": forward, "inverse": back }))
        };
        let group = |powers: &[Power]| powers.iter().take(BUTTONS).filter_map(button).collect_vec();
        json!({
            "turns": group(&listed),
            "others": group(&others(MoveKind::Move)),
            "rotations": group(&others(MoveKind::Rotation)),
        })
    }
}
