//! Permutations.
//!
//! One convention holds everywhere: `p.image(s)` is where the thing at `s` goes, and products read
//! left to right, so `a.then(&b)` does `a` first.

use indexmap::IndexSet;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;
use rustc_hash::FxBuildHasher;

/// What a permutation moves. In a puzzle it is a sticker.
pub type Point = u16;

/// A permutation of the points `0..degree`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Perm(Box<[Point]>);

impl Perm {
    pub fn identity(degree: usize) -> Self {
        Self::from_fn(degree, |point| point)
    }

    /// The permutation that sends each point to `image(point)`, which must be one-to-one.
    pub fn from_fn(degree: usize, mut image: impl FnMut(usize) -> usize) -> Self {
        debug_assert!(degree <= 1 << Point::BITS, "{degree} points are too many");
        let image = |point| {
            let image = image(point);
            debug_assert!(image < degree, "{image} is not among {degree} points");
            image as Point
        };
        let perm = Self((0..degree).map(image).collect());
        debug_assert!(
            perm.inverse().0.iter().zip(0..).all(|(&it, at)| perm.image(it.into()) == at),
            "{perm:?} is not one-to-one"
        );
        perm
    }

    /// The permutation that sends each point to its entry of `images`, which must all differ.
    pub fn from_images(images: &[usize]) -> Self {
        Self::from_fn(images.len(), |point| images[point])
    }

    #[inline]
    pub fn degree(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn image(&self, point: usize) -> usize {
        self.0[point] as usize
    }

    #[inline]
    pub fn images(&self) -> &[Point] {
        &self.0
    }

    #[inline]
    pub fn is_identity(&self) -> bool {
        self.0.iter().enumerate().all(|(point, &image)| point == image as usize)
    }

    /// This permutation, and then `next`.
    #[inline]
    pub fn then(&self, next: &Perm) -> Perm {
        debug_assert_eq!(self.degree(), next.degree());
        Self(self.0.iter().map(|&point| next.0[point as usize]).collect())
    }

    /// As [`then`](Self::then), in place.
    #[inline]
    pub fn append(&mut self, next: &Perm) {
        debug_assert_eq!(self.degree(), next.degree());
        for point in &mut self.0 {
            *point = next.0[*point as usize];
        }
    }

    /// Becomes `first` and then `next`, without allocating.
    #[inline]
    pub fn set_product(&mut self, first: &Perm, next: &Perm) {
        for (image, &point) in self.0.iter_mut().zip(&first.0) {
            *image = next.0[point as usize];
        }
    }

    #[inline]
    pub fn inverse(&self) -> Perm {
        let mut inverse = self.0.clone();
        for (point, &image) in self.0.iter().enumerate() {
            inverse[image as usize] = point as Point;
        }
        Self(inverse)
    }

    /// The inverse of this permutation, and then `next`.
    #[inline]
    pub fn inverse_then(&self, next: &Perm) -> Perm {
        Self(self.carry(&next.0).into())
    }

    /// The same permutation of the points as `by` renames them: `by' self by`.
    #[inline]
    pub fn conjugate(&self, by: &Perm) -> Perm {
        debug_assert_eq!(self.degree(), by.degree());
        let mut conjugate = self.0.clone();
        for (&point, &image) in by.0.iter().zip(&self.0) {
            conjugate[point as usize] = by.0[image as usize];
        }
        Self(conjugate)
    }

    #[inline]
    pub fn commutes_with(&self, other: &Perm) -> bool {
        (0..self.degree()).all(|p| other.image(self.image(p)) == self.image(other.image(p)))
    }

    /// Moves a label on each point to that point's image.
    pub fn carry<T: Copy>(&self, labels: &[T]) -> Vec<T> {
        debug_assert_eq!(self.degree(), labels.len());
        let mut moved = labels.to_vec();
        for (&image, &label) in self.0.iter().zip(labels) {
            moved[image as usize] = label;
        }
        moved
    }

    /// Any power, in time that does not grow with the exponent.
    pub fn power(&self, exponent: i64) -> Perm {
        match exponent {
            1 => return self.clone(),
            -1 => return self.inverse(),
            _ => {}
        }
        let mut power = self.0.clone();
        for cycle in self.cycles() {
            let shift = exponent.rem_euclid(cycle.len() as i64) as usize;
            for (i, &point) in cycle.iter().enumerate() {
                power[point] = cycle[(i + shift) % cycle.len()] as Point;
            }
        }
        Self(power)
    }

    /// The cycles of two or more points. Each starts at its least point.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let mut seen = vec![false; self.degree()];
        let mut cycles = Vec::new();
        for start in (0..self.degree()).filter(|&point| self.image(point) != point) {
            let mut cycle = Vec::new();
            let mut point = start;
            while !std::mem::replace(&mut seen[point], true) {
                cycle.push(point);
                point = self.image(point);
            }
            if !cycle.is_empty() {
                cycles.push(cycle);
            }
        }
        cycles
    }

    pub fn order(&self) -> BigUint {
        lcm(self.cycles().iter().map(Vec::len).collect())
    }
}

/// The least common multiple, which may be of any size.
pub(super) fn lcm(mut numbers: Vec<usize>) -> BigUint {
    numbers.sort_unstable();
    numbers.dedup();
    numbers.into_iter().fold(1u8.into(), |multiple: BigUint, number| {
        let rest = (&multiple % number).to_usize().expect("it is less than the number");
        multiple * (number / number.gcd(&rest))
    })
}

/// Every element of a small group, the identity first and shorter products before longer ones.
/// `None` if there are more than `limit`.
pub fn closure(
    degree: usize,
    generators: &[Perm],
    limit: usize,
) -> Option<IndexSet<Perm, FxBuildHasher>> {
    let mut elements = IndexSet::from_iter([Perm::identity(degree)]);
    let mut next = 0;
    while next < elements.len() {
        for generator in generators {
            elements.insert(elements[next].then(generator));
        }
        if elements.len() > limit {
            return None;
        }
        next += 1;
    }
    Some(elements)
}
