//! The files of a breadth-first search on disk: its levels, and the records that describe them.

mod fingerprint;
mod segment_store;
pub mod work;

pub use fingerprint::fingerprint;
pub use segment_store::{Extent, SegmentStore, SegmentWriter, file_name};
