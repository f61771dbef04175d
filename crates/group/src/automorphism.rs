//! Backtrack search for the automorphisms of a list of permutations: the renamings of the points
//! that turn each permutation of the list into another of the same kind, and keep some partitions
//! of the points.
//!
//! The search is over what becomes of the permutations, not of the points. A few of them, the
//! *probes*, have all others as powers. An image is chosen for one probe after another, and it must
//! agree with the earlier choices on the cycle types of products. Once all are chosen, the image of
//! one point decides the images of its whole orbit. As in a stabiliser chain, only generators are
//! sought: a choice that the symmetries found so far already make is skipped.
//!
//! Renamings that do the same to the list count as one. The search has a fixed budget, and may miss
//! symmetries, but never returns a wrong one.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Perm, Point, mix, orbits};

/// Points that the search may visit: a fraction of a second.
const STEPS: usize = 1 << 26;

/// A search for symmetries.
pub struct Automorphisms<'a> {
    /// The permutations, each with its kind. No two are equal.
    list: IndexMap<&'a Perm, u64, FxBuildHasher>,
    /// Labellings of the points. A symmetry may rename labels, but not split or merge them.
    partitions: &'a [Vec<Point>],
    /// A last test of a symmetry.
    accept: &'a dyn Fn(&Perm) -> bool,
    probes: Vec<usize>,
    /// For each probe, the members of the list with its kind and cycle type.
    candidates: Vec<Rc<[usize]>>,
    /// The least point of each orbit.
    roots: Vec<usize>,
    /// The cycle type of each product of two that has been tried. There can be a million, so each
    /// is kept small.
    product_types: FxHashMap<(Point, Point), [u8; 8]>,
    steps: usize,
}

impl<'a> Automorphisms<'a> {
    /// `list` holds each permutation with its kind. Its order ranks the probes.
    pub fn new(
        list: impl IntoIterator<Item = (&'a Perm, u64)>,
        partitions: &'a [Vec<Point>],
        accept: &'a dyn Fn(&Perm) -> bool,
    ) -> Self {
        // A permutation that comes with several kinds has the blend of them.
        let mut blended = IndexMap::<_, u64, FxBuildHasher>::default();
        for (perm, kind) in list {
            let blend = blended.entry(perm).or_default();
            *blend = blend.wrapping_add(mix(kind));
        }
        let list = blended;
        let types: Vec<_> = list.iter().map(|(perm, kind)| (*kind, cycle_type(perm))).collect();
        let mut covered = vec![false; list.len()];
        let mut probes = Vec::new();
        for (index, &perm) in list.keys().enumerate() {
            if !covered[index] {
                let powers = std::iter::successors(Some(perm.clone()), |p| Some(p.then(perm)));
                let listed = powers.map_while(|power| list.get_index_of(&power)).take(list.len());
                listed.chain(list.get_index_of(&perm.inverse())).for_each(|at| covered[at] = true);
                probes.push(index);
            }
        }
        let mut by_type = FxHashMap::<_, Rc<[usize]>>::default();
        let alike = |&probe: &usize| {
            let all = || types.iter().positions(|t| *t == types[probe]).collect();
            by_type.entry(types[probe]).or_insert_with(all).clone()
        };
        let candidates = if list.len() * probes.len() < STEPS {
            probes.iter().map(alike).collect()
        } else {
            probes.iter().map(|_| Rc::default()).collect()
        };
        let orbit = orbits(partitions[0].len(), list.keys().copied());
        let roots = (0..orbit.len()).filter(|&point| orbit[point] == point).collect();
        let product_types = FxHashMap::default();
        Self { list, partitions, accept, probes, candidates, roots, product_types, steps: 0 }
    }

    /// A group of at most `limit` symmetries, the identity first.
    pub fn find(self, limit: usize) -> Vec<Perm> {
        self.find_from(std::iter::empty::<fn(&Perm) -> Option<Perm>>(), limit)
    }

    /// As [`find`](Self::find). Each of `hints` says, for some known symmetry, what it makes of a
    /// permutation; those are tried before any search.
    pub fn find_from(
        mut self,
        hints: impl Iterator<Item = impl Fn(&Perm) -> Option<Perm>>,
        limit: usize,
    ) -> Vec<Perm> {
        let mut group = SymmetryGroup::new(self.list.len(), self.partitions[0].len());
        if self.list.len() > Point::MAX as usize {
            return group.elements.into_values().collect();
        }
        for hint in hints {
            let image = |&probe: &usize| self.list.get_index_of(&hint(self.perm(probe))?);
            let images: Option<Vec<usize>> = self.probes.iter().map(image).collect();
            if let Some(symmetry) = images.and_then(|images| self.lift(&images)) {
                group.try_add(symmetry, limit);
            }
        }
        for level in (0..self.probes.len()).rev() {
            let mut images = self.probes[..level].to_vec();
            for &image in self.candidates[level].clone().iter() {
                if self.steps >= STEPS {
                    break;
                }
                images.truncate(level);
                images.push(image);
                if self.agrees(&images)
                    && !group.elements.keys().any(|action| self.makes(action, &images))
                    && let Some(symmetry) = self.extend(&mut images)
                {
                    self.steps += limit * self.list.len();
                    group.try_add(symmetry, limit);
                }
            }
        }
        group.elements.into_values().collect()
    }

    fn perm(&self, index: usize) -> &'a Perm {
        self.list.get_index(index).expect("an index into the list").0
    }

    fn makes(&self, action: &Perm, images: &[usize]) -> bool {
        self.probes.iter().zip(images).all(|(&probe, &image)| action.image(probe) == image)
    }

    /// Whether the last of `images` fits the ones before it.
    fn agrees(&mut self, images: &[usize]) -> bool {
        let (&image, earlier) = images.split_last().expect("at least one image");
        let probe = self.probes[earlier.len()];
        earlier.iter().enumerate().all(|(at, &other)| {
            other != image
                && self.product_type(self.probes[at], probe) == self.product_type(other, image)
        })
    }

    fn product_type(&mut self, first: usize, second: usize) -> [u8; 8] {
        let (a, b) = (self.perm(first), self.perm(second));
        self.steps += 8;
        *self.product_types.entry((first as Point, second as Point)).or_insert_with(|| {
            self.steps += 4 * a.degree();
            (cycle_type(&a.then(b)) ^ u64::from(a.commutes_with(b))).to_ne_bytes()
        })
    }

    /// Chooses images for the remaining probes.
    fn extend(&mut self, images: &mut Vec<usize>) -> Option<Symmetry> {
        let level = images.len();
        if level == self.probes.len() {
            return self.lift(images);
        }
        if level > 1 && !self.may_lift(images) {
            return None;
        }
        for at in 0..self.candidates[level].len() {
            images.truncate(level);
            images.push(self.candidates[level][at]);
            if self.steps < STEPS
                && self.agrees(images)
                && let Some(symmetry) = self.extend(images)
            {
                return Some(symmetry);
            }
        }
        None
    }

    fn pairs(&self, images: &[usize]) -> Vec<(&'a Perm, &'a Perm)> {
        self.probes
            .iter()
            .zip(images)
            .map(|(&probe, &to)| (self.perm(probe), self.perm(to)))
            .collect()
    }

    /// Whether the choices so far can be met on one orbit of their probes. Cycle types alone often
    /// cannot tell a turn from its inverse.
    fn may_lift(&mut self, images: &[usize]) -> bool {
        let (pairs, degree) = (self.pairs(images), self.partitions[0].len());
        let moved = |perm: &Perm, point: usize| perm.image(point) != point;
        let Some(root) = (0..degree).find(|&point| moved(pairs[0].0, point)) else { return true };
        let mut renaming = Renaming::new(degree, self.partitions);
        self.steps += 4 * degree;
        (0..degree).filter(|&image| moved(pairs[0].1, image)).any(|image| {
            renaming.undo(0);
            let fits = renaming.spread(root, image, &pairs);
            self.steps += renaming.trail.len() * pairs.len();
            fits
        })
    }

    /// Finds a renaming of the points that turns the probes into `images`.
    fn lift(&mut self, images: &[usize]) -> Option<Symmetry> {
        let pairs = self.pairs(images);
        let degree = self.partitions[0].len();
        let mut renaming = Renaming::new(degree, self.partitions);
        // For each root placed so far: its image, and how much had been named before it.
        let mut placed: Vec<(usize, usize)> = Vec::new();
        let mut first_try = 0;
        while placed.len() < self.roots.len() {
            let (root, mark) = (self.roots[placed.len()], renaming.trail.len());
            let fit = (first_try..degree).find(|&image| {
                let fits = renaming.spread(root, image, &pairs);
                self.steps += 1 + (renaming.trail.len() - mark) * pairs.len();
                if !fits {
                    renaming.undo(mark);
                }
                fits
            });
            if let Some(image) = fit {
                placed.push((image, mark));
                first_try = 0;
            } else {
                let (image, mark) = placed.pop().filter(|_| self.steps < STEPS)?;
                renaming.undo(mark);
                first_try = image + 1;
            }
        }
        let points = Perm::from_fn(degree, |point| renaming.tables[0].forward[point] as usize);
        self.steps += self.list.len() * degree;
        let image = |(perm, kind): (&&Perm, &u64)| {
            let (index, _, other) = self.list.get_full(&perm.conjugate(&points))?;
            (other == kind).then_some(index)
        };
        let action: Vec<usize> = self.list.iter().map(image).collect::<Option<_>>()?;
        let action = Perm::from_images(&action);
        (self.accept)(&points).then_some(Symmetry { action, points })
    }
}

/// A number that conjugation keeps.
fn cycle_type(perm: &Perm) -> u64 {
    perm.cycles().iter().map(|cycle| mix(cycle.len() as u64)).fold(0, u64::wrapping_add)
}

struct Symmetry {
    /// Its action on the list.
    action: Perm,
    points: Perm,
}

/// The group of the symmetries found so far.
struct SymmetryGroup {
    generators: Vec<Symmetry>,
    /// From each element's action on the list to its action on the points.
    elements: IndexMap<Perm, Perm, FxBuildHasher>,
}

impl SymmetryGroup {
    fn new(list: usize, degree: usize) -> Self {
        let identity = (Perm::identity(list), Perm::identity(degree));
        Self { generators: Vec::new(), elements: IndexMap::from_iter([identity]) }
    }

    /// Adds a generator, unless the group would then have more than `limit` elements.
    fn try_add(&mut self, generator: Symmetry, limit: usize) {
        if self.elements.contains_key(&generator.action) {
            return;
        }
        let before = self.elements.len();
        self.generators.push(generator);
        let mut next = 0;
        while next < self.elements.len() && self.elements.len() <= limit {
            for generator in &self.generators {
                let (action, points) = self.elements.get_index(next).expect("in range");
                let (action, points) =
                    (action.then(&generator.action), points.then(&generator.points));
                self.elements.entry(action).or_insert(points);
            }
            next += 1;
        }
        if self.elements.len() > limit {
            self.generators.pop();
            self.elements.truncate(before);
        }
    }
}

/// A partial renaming of the points, and the renamings of labels that it implies.
struct Renaming<'a> {
    partitions: &'a [Vec<Point>],
    /// The points' own table, then one for each partition.
    tables: Vec<Injection>,
    /// Each name given, as a table and an entry, so that it can be taken back.
    trail: Vec<(usize, Point)>,
}

/// A partial one-to-one map.
#[derive(Clone)]
struct Injection {
    forward: Vec<Point>,
    taken: Vec<bool>,
}

const UNNAMED: Point = Point::MAX;

impl<'a> Renaming<'a> {
    fn new(degree: usize, partitions: &'a [Vec<Point>]) -> Self {
        let table = Injection { forward: vec![UNNAMED; degree], taken: vec![false; degree] };
        Self { partitions, tables: vec![table; partitions.len() + 1], trail: Vec::new() }
    }

    /// Sends `root` to `image`, and the rest of its orbit to where `pairs` then require.
    fn spread(&mut self, root: usize, image: usize, pairs: &[(&Perm, &Perm)]) -> bool {
        let mut pending = vec![(root, image)];
        while let Some((point, image)) = pending.pop() {
            let fresh = self.tables[0].forward[point] == UNNAMED;
            let partitions = self.partitions.iter().map(|labels| (labels[point], labels[image]));
            let mut names =
                [(point as Point, image as Point)].into_iter().chain(partitions).enumerate();
            if !names.all(|(table, (from, to))| self.name(table, from, to)) {
                return false;
            }
            if fresh {
                pending.extend(pairs.iter().map(|(a, b)| (a.image(point), b.image(image))));
            }
        }
        true
    }

    fn name(&mut self, table: usize, from: Point, to: Point) -> bool {
        let Injection { forward, taken } = &mut self.tables[table];
        if forward[from as usize] == UNNAMED && !taken[to as usize] {
            forward[from as usize] = to;
            taken[to as usize] = true;
            self.trail.push((table, from));
        }
        forward[from as usize] == to
    }

    fn undo(&mut self, mark: usize) {
        for (table, from) in self.trail.drain(mark..) {
            let Injection { forward, taken } = &mut self.tables[table];
            taken[std::mem::replace(&mut forward[from as usize], UNNAMED) as usize] = false;
        }
    }
}
