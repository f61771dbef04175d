//! A group taken apart by orbits.
//!
//! On one orbit, a permutation that commutes with the whole group splits the points into `n` cycles
//! of `k`, which the group moves about and shifts: pieces with `k` stickers, whether or not they
//! were declared so. The group then lies in a wreath product, which has two invariants, parity and
//! total twist. An orbit that moves in lockstep with another, or with its pieces, is that one's
//! *shadow* and adds nothing.

use itertools::Itertools;

use super::{Perm, Track, orbits};

/// Commuting permutations that are compared in looking for the one with the longest cycles.
const COMMUTERS: usize = 24;

/// The orbits that together tell all members of a group apart.
#[derive(Clone)]
pub(super) struct Constituents {
    pub tracks: Vec<Track>,
    /// For each point of a track, its image in each of the track's shadows.
    pub shadows: Vec<Vec<usize>>,
    /// The points that the group fixes.
    pub still: Vec<usize>,
    /// Each point's index in its track.
    index: Vec<usize>,
}

/// A cycle of pieces, and the twist that they gain on the way round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cycle {
    pub length: usize,
    pub twist: usize,
}

impl Constituents {
    /// A wrong guess is seen sooner if the first generators move many points.
    pub fn new(degree: usize, generators: &[Perm]) -> Self {
        let orbit = orbits(degree, generators);
        let all = (0..degree).into_group_map_by(|&point| orbit[point]).into_values();
        let mut follower = Follower { generators, image: vec![None; degree], reached: Vec::new() };
        let (mut tracks, mut still) = (Vec::<Track>::new(), Vec::new());
        let (mut shadows, mut index) = (vec![Vec::new(); degree], vec![0; degree]);
        for points in all.sorted_by_key(|points| (usize::MAX - points.len(), points[0])) {
            let covers = tracks.iter().filter(|track| track.points.len() % points.len() == 0);
            let mut guesses = covers.map(|track| track.points[0]).cartesian_product(&points);
            if let [point] = points[..] {
                still.push(point);
            } else if guesses.any(|(from, &to)| follower.follows(from, to)) {
                follower.reached.iter().for_each(|&at| shadows[at].extend(follower.image[at]));
            } else {
                let commuter =
                    |&to: &usize| follower.follows(points[0], to).then(|| follower.cycles());
                let commuters = points.iter().filter_map(commuter).take(COMMUTERS);
                let pieces = commuters.min_by_key(Vec::len).expect("the identity commutes");
                let track = Track { twist: pieces[0].len(), points: pieces.concat() };
                track.points.iter().enumerate().for_each(|(at, &point)| index[point] = at);
                tracks.push(track);
            }
        }
        Self { tracks, shadows, still, index }
    }

    /// Whether a permutation keeps the tracks and their pieces, and takes the shadows along.
    pub fn admit(&self, perm: &Perm) -> bool {
        let keeps = |track: &Track, piece: &[usize]| {
            let first = self.index[perm.image(piece[0])];
            let (start, shift) = (first - first % track.twist, first % track.twist);
            piece.iter().enumerate().all(|(at, &point)| {
                let (image, shadows) = (perm.image(point), self.shadows[point].iter());
                track.points.get(start + (at + shift) % track.twist) == Some(&image)
                    && shadows.map(|&s| perm.image(s)).eq(self.shadows[image].iter().copied())
            })
        };
        self.still.iter().all(|&point| perm.image(point) == point)
            && self.tracks.iter().all(|track| track.pieces().all(|piece| keeps(track, piece)))
    }

    /// The cycles of a member on a track, those of one piece included.
    pub fn cycles(&self, track: &Track, member: &Perm) -> Vec<Cycle> {
        let mut seen = vec![false; track.blocks()];
        let cycle = |piece: usize| {
            let (mut at, mut length) = (piece * track.twist, 0);
            while !std::mem::replace(&mut seen[at / track.twist], true) {
                at = self.index[member.image(track.points[at])];
                length += 1;
            }
            (length > 0).then_some(Cycle { length, twist: at % track.twist })
        };
        (0..track.blocks()).filter_map(cycle).collect()
    }

    /// A member's parity and total twist on a track, as *dials*: the sizes of two rings of points,
    /// each with how far it turns.
    pub fn dials(&self, track: &Track, member: &Perm) -> [(usize, usize); 2] {
        let cycles = self.cycles(track, member);
        let twist: usize = cycles.iter().map(|cycle| cycle.twist).sum();
        [(track.blocks().min(2), track.blocks() - cycles.len()), (track.twist, twist)]
    }
}

/// The same group on fewer points: without its shadows and the points that it fixes.
pub(crate) fn abridged(generators: &[Perm]) -> Vec<Perm> {
    let parts = Constituents::new(generators[0].degree(), generators);
    let on_tracks = |generator: &Perm| {
        let mut images = Vec::new();
        for track in &parts.tracks {
            let start = images.len();
            images.extend(track.points.iter().map(|&at| start + parts.index[generator.image(at)]));
        }
        Perm::from_images(&images)
    };
    generators.iter().map(on_tracks).collect()
}

/// The permutation with these images, followed by rings of further points that turn as `dials` say.
pub(super) fn with_dials(
    mut images: Vec<usize>,
    dials: impl IntoIterator<Item = (usize, usize)>,
) -> Perm {
    for (size, turn) in dials {
        let start = images.len();
        images.extend((0..size).map(|mark| start + (mark + turn) % size));
    }
    Perm::from_images(&images)
}

/// Builds maps from an orbit that commute with every generator.
struct Follower<'a> {
    generators: &'a [Perm],
    image: Vec<Option<usize>>,
    reached: Vec<usize>,
}

impl Follower<'_> {
    /// Whether there is such a map that takes `from` to `to`.
    fn follows(&mut self, from: usize, to: usize) -> bool {
        self.reached.drain(..).for_each(|point| self.image[point] = None);
        self.image[from] = Some(to);
        self.reached.push(from);
        let mut next = 0;
        while let Some((point, Some(image))) = self.reached.get(next).map(|&p| (p, self.image[p])) {
            for generator in self.generators {
                let (point, image) = (generator.image(point), generator.image(image));
                match self.image[point].replace(image) {
                    None => self.reached.push(point),
                    Some(known) if known != image => return false,
                    Some(_) => {}
                }
            }
            next += 1;
        }
        true
    }

    /// The cycles of the last map, if it took an orbit to itself.
    fn cycles(&mut self) -> Vec<Vec<usize>> {
        let mut cycles = Vec::new();
        for &start in &self.reached {
            let mut at = start;
            let cycle = std::iter::from_fn(|| {
                self.image[at].take().map(|next| std::mem::replace(&mut at, next))
            });
            cycles.extend(Some(cycle.collect_vec()).filter(|cycle| !cycle.is_empty()));
        }
        cycles
    }
}
