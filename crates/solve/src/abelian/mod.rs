//! Optimal solving by linear algebra, where all the turns commute.
//!
//! A solution is then just an *amount* for each generator, and the solutions of a position are a
//! coset of the *relations*: the amounts that do nothing. Finding the cheapest member of a coset is
//! syndrome decoding. [`system`] finds the relations and one solution, and [`decoder`] searches the
//! coset.

mod decoder;
mod system;

pub use decoder::Decoder;

/// An amount for each generator, modulo the least common multiple of their orders. A generator of
/// lower order counts in larger steps, so that 0 is the only amount that does nothing.
type Amounts = Vec<u16>;

/// `modulus` is at most half the range of an amount.
#[inline]
fn add(sum: &mut [u16], more: &[u16], modulus: u16) {
    for (sum, more) in sum.iter_mut().zip(more) {
        let whole = sum.wrapping_add(*more);
        *sum = whole.min(whole.wrapping_sub(modulus));
    }
}
