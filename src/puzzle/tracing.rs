//! How a blindfold solver reads a position: buffers, letters and habits.

use std::collections::BTreeMap;

use puzzlec_group::Point;

use crate::expr::NodeId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracing {
    /// The buffer's sticker in each orbit that is given one.
    pub buffers: BTreeMap<usize, Point>,
    pub letterings: Vec<Lettering>,
    /// The index of the lettering in use, which is not there if none is declared.
    pub lettering: usize,
    /// The stickers at which new cycles are started, best first.
    pub breaks: Vec<Point>,
    /// The stickers on which the parity alg is known, best first.
    pub cascade: Vec<Point>,
    /// Each way to count algs: its name, and its count for each orbit that has cycles.
    pub algs: Vec<(String, BTreeMap<usize, NodeId>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Lettering {
    pub name: String,
    pub letters: BTreeMap<Point, String>,
}
