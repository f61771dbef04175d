//! What a breadth-first search on disk stores: its levels, and the records that say what they are.

mod fingerprint;
mod segment_store;
pub mod work;

pub use fingerprint::fingerprint;
pub use segment_store::{Extent, SegmentStore, SegmentWriter, file_name};
