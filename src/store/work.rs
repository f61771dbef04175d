//! A work folder: its lock, and the small records that say what is in it.
//!
//! A record is a line of JSON under a line with the format's version and a checksum. It is written
//! aside and renamed, so it is whole or absent. One that fails its checksum counts as absent.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fingerprint;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind, Result};

const VERSION: u32 = 1;
const HEADING: &str = "puzzlec work";

/// A folder that this process alone may use, until this is dropped or the process ends.
pub(crate) struct WorkFolder {
    _lock: File,
}

impl WorkFolder {
    /// Makes or opens a folder for `question`, which is in words.
    pub fn open(folder: &Path, question: &str) -> Result<Self> {
        let failed = |cause| unwritable(folder, &cause);
        fs::create_dir_all(folder).map_err(failed)?;
        let lock = File::options().append(true).create(true).open(folder.join("puzzlec.lock"));
        let lock = lock.map_err(failed)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::Error(cause) => failed(cause),
            TryLockError::WouldBlock => {
                Diagnostic::new(format!("the work folder `{}` is in use", folder.display()))
                    .hint("another run has it locked: wait for that, or name another folder")
                    .into()
            }
        })?;
        let path = folder.join("puzzlec.question");
        match read_record::<String>(&path)? {
            Some(held) if held != question => return Err(another_question(folder, &held)),
            Some(_) => {}
            None => write_record(&path, &question).map_err(failed)?,
        }
        Ok(Self { _lock: lock })
    }

    /// The folder of one study. A study's name is a user's text, and may be no name for a file.
    pub fn of_study(folder: &Path, study: &str) -> PathBuf {
        folder.join(format!("study-{}", &fingerprint(&study)[..8]))
    }
}

pub(crate) fn another_question(folder: &Path, held: &str) -> Error {
    Diagnostic::new(format!(
        "the work folder `{}` holds another question: {held}",
        folder.display()
    ))
    .hint("resume with the command that began it, or name another folder")
    .into()
}

pub(crate) fn unwritable(folder: &Path, cause: &io::Error) -> Error {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    let mistake = Diagnostic::new(format!("cannot write in `{}`: {cause}", folder.display()));
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => Error::new(
            ErrorKind::TooLarge,
            mistake.hint("the finished levels are kept: make room, and run the same command again"),
        ),
        _ => mistake.into(),
    }
}

pub(crate) fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let (body, draft) = (serde_json::to_string(record)?, path.with_extension("draft"));
    let mut file = File::create(&draft)?;
    let checksum = fingerprint(&(VERSION, &body));
    file.write_all(format!("{HEADING} {VERSION} {checksum}\n{body}\n").as_bytes())?;
    file.sync_data()?;
    fs::rename(draft, path)
}

/// `None` if the record is missing or damaged.
pub(crate) fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = fs::read_to_string(path).unwrap_or_default();
    let intact = || {
        let (heading, body) = text.split_once('\n')?;
        let (version, checksum) = heading.strip_prefix(HEADING)?.trim().split_once(' ')?;
        let (version, body): (u32, _) = (version.parse().ok()?, body.trim_end());
        (fingerprint(&(version, body)) == checksum).then_some((version, body))
    };
    match intact() {
        None => Ok(None),
        Some((VERSION, body)) => Ok(serde_json::from_str(body).ok()),
        Some((version, _)) => Err(Diagnostic::new(format!(
            "`{}` has format {version}, and this puzzlec reads format {VERSION}",
            path.display()
        ))
        .hint("resume with a newer puzzlec")
        .into()),
    }
}
