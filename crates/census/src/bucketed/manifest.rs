//! A checkpoint's manifest: the record of each finished level. A level counts once its record is in
//! the folder.
//!
//! Every record repeats the question and the numbering of the states, so there is no one file whose
//! loss would cost the others.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use puzzlec_base::Result;
use puzzlec_group::Point;
use puzzlec_space::communicator::Communicator;
use serde::{Deserialize, Serialize};

use super::bucket_store::Set;
use crate::store::work::{another_question, make_folder, read_record, unwritable, write_record};

const RECORD: &str = "level";

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Level {
    pub distance: u64,
    pub classes: u128,
    pub rounds: Vec<Set>,
    /// Whether its states were removed to make room.
    pub is_dropped: bool,
}

/// The meaning of the words in a bucket.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Numbering {
    /// Sorted keys, with a fingerprint of some of them.
    Keys { check: String },
    /// The cells of the grid whose rows show these colours, with a fingerprint of their order.
    Rows { colours: Vec<Point>, check: String },
}

#[derive(Deserialize, Serialize)]
struct Record {
    question: String,
    is_little_endian: bool,
    numbering: Numbering,
    level: Level,
}

pub struct Manifest {
    /// `None` if nothing outlasts the run.
    folder: Option<PathBuf>,
    question: String,
    numbering: Numbering,
}

impl Manifest {
    /// The numberings of the levels in a study's folder. It is an error if they answer another
    /// question.
    pub fn numberings(folder: &Path, question: &str) -> Result<Vec<Numbering>> {
        let mut found = Vec::new();
        for Record { question: held, is_little_endian, numbering, .. } in records(folder)? {
            if held != question || is_little_endian != cfg!(target_endian = "little") {
                let what = "its pieces, moves, goal or use of symmetry differ";
                return Err(another_question(folder.parent().unwrap_or(folder), what));
            }
            if !found.contains(&numbering) {
                found.push(numbering);
            }
        }
        Ok(found)
    }

    /// Opens a study's folder, and clears away what no record speaks of.
    pub fn new(
        folder: Option<PathBuf>,
        question: String,
        numbering: Numbering,
        communicator: &dyn Communicator,
    ) -> Result<Self> {
        if let Some(folder) = &folder {
            communicator.first_rank(|| -> Result<()> {
                make_folder(folder).map_err(|cause| unwritable(folder, &cause))?;
                let levels = records(folder)?.into_iter().map(|record| record.level);
                let sets = levels.filter(|level| !level.is_dropped).flat_map(|level| level.rounds);
                let kept: HashSet<_> =
                    sets.flat_map(|set| set.files()).map(|it| folder.join(it)).collect();
                let stray = paths(folder).filter(|path| !is_record(path) && !kept.contains(path));
                stray.for_each(|path| drop(fs::remove_file(path)));
                Ok(())
            })?;
        }
        Ok(Self { folder, question, numbering })
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    fn level_name(&self, distance: u64) -> String {
        let kind = if matches!(self.numbering, Numbering::Keys { .. }) { "keys" } else { "rows" };
        format!("{kind}-{distance}")
    }

    pub(super) fn round_name(&self, distance: u64, round: usize) -> String {
        format!("{}-{round}", self.level_name(distance))
    }

    fn path(&self, distance: u64) -> Option<PathBuf> {
        Some(self.folder()?.join(format!("{}.{RECORD}", self.level_name(distance))))
    }

    /// A level that an earlier run finished.
    pub(super) fn find(
        &self,
        distance: u64,
        communicator: &dyn Communicator,
    ) -> Result<Option<Level>> {
        let Some(path) = self.path(distance) else { return Ok(None) };
        let is_own = |record: &Record| {
            record.level.distance == distance
                && (&record.question, &record.numbering) == (&self.question, &self.numbering)
        };
        communicator
            .first_rank(|| Ok(read_record(&path)?.filter(is_own).map(|record| record.level)))
    }

    pub(super) fn enter(&self, level: &Level, communicator: &dyn Communicator) -> Result<()> {
        let Some((path, folder)) = self.path(level.distance).zip(self.folder()) else {
            return Ok(());
        };
        communicator.first_rank(|| {
            let record = Record {
                question: self.question.clone(),
                is_little_endian: cfg!(target_endian = "little"),
                numbering: self.numbering.clone(),
                level: level.clone(),
            };
            write_record(&path, &record).map_err(|cause| unwritable(folder, &cause))
        })
    }
}

fn paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_record(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == RECORD)
}

/// The intact records of a folder.
fn records(folder: &Path) -> Result<Vec<Record>> {
    paths(folder).filter(|it| is_record(it)).filter_map(|it| read_record(&it).transpose()).collect()
}
