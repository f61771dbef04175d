//! A work folder: its lock, and the small records that say what is in it.
//!
//! A record is a line of JSON under a line with the format's version and a checksum. It is written
//! aside and renamed, so it is whole or absent. One that fails its checksum counts as absent.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use puzzlec_base::{Error, ErrorKind, Progress, Result, mistake};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fingerprint;

const VERSION: u32 = 1;
const HEADING: &str = "puzzlec work";

/// A folder that this process alone may use, until this is dropped or the process ends.
pub struct WorkFolder {
    _lock: File,
}

impl WorkFolder {
    /// Makes or opens a folder for `question`, which is in words.
    pub fn open(folder: &Path, question: &str, progress: &dyn Progress) -> Result<Self> {
        let failed = |cause| unwritable(folder, &cause);
        make_folder(folder).map_err(failed)?;
        // Windows locks no file that is open only to append, and NFS none that is only read.
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let lock = options.open(folder.join("puzzlec.lock")).map_err(failed)?;
        check_lock(folder, lock.try_lock(), progress)?;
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

/// Refuses a folder that is in use, but not one that cannot be locked. Some file systems of
/// clusters have no locks, and long runs need them most.
fn check_lock(
    folder: &Path,
    locked: std::result::Result<(), TryLockError>,
    progress: &dyn Progress,
) -> Result<()> {
    let folder = folder.display();
    match locked {
        Ok(()) => {}
        Err(TryLockError::Error(cause)) => progress.note(&format!(
            "The file system of `{folder}` cannot lock files: {cause}. \
             Start no other run there while this one lasts."
        )),
        Err(TryLockError::WouldBlock) => {
            return Err(mistake!("the work folder `{folder}` is in use")
                .hint("another run has it locked: wait for that, or name another folder")
                .into());
        }
    }
    Ok(())
}

pub fn another_question(folder: &Path, held: &str) -> Error {
    mistake!("the work folder `{}` holds another question: {held}", folder.display())
        .hint("resume with the command that began it, or name another folder")
        .into()
}

pub fn unwritable(folder: &Path, cause: &io::Error) -> Error {
    let mistake = mistake!("cannot write in `{}`: {cause}", folder.display());
    match ErrorKind::of_write(cause) {
        ErrorKind::TooLarge => Error::new(
            ErrorKind::TooLarge,
            mistake.hint("the finished levels are kept: make room, and run the same command again"),
        ),
        _ => mistake.into(),
    }
}

/// Makes a folder and those above it, so that they outlast a power cut.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    let new: Vec<_> = folder.ancestors().take_while(|it| !it.join(".").exists()).collect();
    fs::create_dir_all(folder)?;
    new.into_iter().try_for_each(sync_name)
}

/// Waits until a file's name is on the disk, and so are all the others in its folder.
fn sync_name(path: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all()) {
        // Windows opens no folder so, and some file systems sync none.
        Err(cause) if matches!(cause.kind(), PermissionDenied | InvalidInput | Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

pub fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let (body, draft) = (serde_json::to_string(record)?, path.with_extension("draft"));
    let mut file = File::create(&draft)?;
    let checksum = fingerprint(&(VERSION, &body));
    file.write_all(format!("{HEADING} {VERSION} {checksum}\n{body}\n").as_bytes())?;
    file.sync_data()?;
    fs::rename(draft, path)?;
    sync_name(path)
}

/// The record at `path`. `None` if it is missing or damaged.
pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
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
        Some((version, _)) => Err(mistake!(
            "`{}` has format {version}, and this puzzlec reads format {VERSION}",
            path.display()
        )
        .hint("resume with a newer puzzlec")
        .into()),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[derive(Default)]
    struct Notes(Mutex<String>);

    impl Progress for Notes {
        fn note(&self, text: &str) {
            self.0.lock().unwrap().push_str(text);
        }
    }

    #[test]
    fn a_file_system_without_locks_is_used_and_named() {
        let (notes, lockless) = (Notes::default(), io::ErrorKind::Unsupported.into());
        check_lock(Path::new("w"), Err(TryLockError::Error(lockless)), &notes).unwrap();
        assert!(notes.0.lock().unwrap().starts_with("The file system of `w` cannot lock files"));
    }
}
