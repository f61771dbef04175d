//! Names for content.

use std::fmt;
use std::hash::{Hash, Hasher};

use twox_hash::XxHash3_128;

/// A hash of all that a table depends on. It is wide enough that two contents never share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub u128);

impl Key {
    /// Another version may build its tables in another way, so each has keys of its own. `Hash` may
    /// also differ between platforms and compilers, which at worst builds a table again.
    pub fn of(content: &impl Hash) -> Self {
        Self::in_version(env!("CARGO_PKG_VERSION"), content)
    }

    pub fn in_version(version: &str, content: &impl Hash) -> Self {
        let mut hasher = Wide(XxHash3_128::new());
        (version, content).hash(&mut hasher);
        Self(hasher.0.finish_128())
    }

    /// Reads just what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self).filter(|key| key.to_string() == text)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

struct Wide(XxHash3_128);

impl Hasher for Wide {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish_128() as u64
    }
}
