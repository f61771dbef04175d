//! Hashes that can be stored.

use serde::Serialize;
use twox_hash::XxHash3_128;

/// A hash of some data's JSON, which is the same on every machine and in every release.
pub fn fingerprint(data: &impl Serialize) -> String {
    let text = serde_json::to_vec(data).expect("plain data is JSON");
    format!("{:032x}", XxHash3_128::oneshot(&text))
}
