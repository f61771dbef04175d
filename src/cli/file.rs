//! The file that `--plot`, `--sheet` or `--output` names. Messages call what goes in it `what`.
//!
//! It is written aside and renamed, so a failed write leaves the old one whole. A link is followed,
//! and the file keeps its permissions and its owner.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use puzzlec::{Diagnostic, Error, ErrorKind};
use tempfile::NamedTempFile;

use super::interrupt;

/// What a name leads to, past any links.
enum Target {
    Absent(PathBuf),
    /// It is open for writing, and unchanged.
    File(PathBuf, File),
    /// A pipe, a device, or a file that some process has open, as `/dev/stdout` is.
    Stream,
}

/// Finds out whether the file can be written, so that a long count is not wasted. It changes no
/// file and leaves none behind, since the count may yet fail.
pub(super) fn check(what: &str, path: &Path) -> Result<(), Error> {
    let checked = Target::of(path).and_then(|target| match target {
        Target::Absent(path) => interrupt::hold(|| draft(&path).map(drop)),
        _ => Ok(()),
    });
    checked.map_err(|cause| refusal(what, path, &cause))
}

pub(super) fn write(what: &str, path: &Path, text: &str) -> Result<(), Error> {
    let bytes = text.as_bytes();
    let written = interrupt::hold(|| match Target::of(path)? {
        Target::Absent(path) => replace(&path, None, bytes),
        Target::File(path, file) => {
            use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
            replace(&path, Some(&file.metadata()?), bytes).or_else(|cause| match cause.kind() {
                PermissionDenied | ReadOnlyFilesystem | ResourceBusy => overwrite(file, bytes),
                _ => Err(cause),
            })
        }
        Target::Stream => File::options().append(true).open(path)?.write_all(bytes),
    });
    written.map_err(|cause| refusal(what, path, &cause))
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        // This also refuses links that go round in a circle.
        let exists = match fs::metadata(path) {
            Ok(facts) if !facts.is_file() && !facts.is_dir() => return Ok(Self::Stream),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            facts => facts.is_ok(),
        };
        let mut path = path::absolute(path)?;
        loop {
            let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
            if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
                return Ok(Self::Stream);
            }
            match fs::read_link(&path) {
                Ok(next) => path = folder.join(next),
                Err(_) if !exists => return Ok(Self::Absent(path)),
                Err(_) => {
                    return File::options().write(true).open(&path).map(|it| Self::File(path, it));
                }
            }
        }
    }
}

/// A new file beside `path`, which is removed when it is dropped.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    tempfile::Builder::new().prefix(".puzzlec-").make_in(folder, |path| File::create_new(path))
}

fn replace(path: &Path, old: Option<&Metadata>, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft(path)?;
    let file = draft.as_file_mut();
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Its other names would be left with the old text.
            if old.nlink() > 1 {
                return Err(io::ErrorKind::ResourceBusy.into());
            }
            fchown(&*file, Some(old.uid()), Some(old.gid()))?;
        }
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// For a file that may be written but not replaced, such as one in another user's folder. The end
/// comes first, so that a lack of room is met while the old text is still whole.
fn overwrite(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let old = file.metadata()?.len();
    let (start, end) = bytes.split_at(old.min(bytes.len().saturating_sub(1) as u64) as usize);
    file.seek(SeekFrom::Start(start.len() as u64))?;
    file.write_all(end).and_then(|()| file.sync_data()).inspect_err(|_| drop(file.set_len(old)))?;
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(bytes.len() as u64)
}

fn refusal(what: &str, path: &Path, cause: &io::Error) -> Error {
    let message = format!("cannot write the {what} to `{}`: {cause}", path.display());
    Error::new(ErrorKind::of_write(cause), Diagnostic::new(message))
}
