//! The file that `--plot`, `--sheet` or `--output` names. Messages call what goes in it `what`.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::interrupt;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, ErrorKind};

/// Finds out whether the file can be written, so that a long count is not wasted. It changes no
/// file and leaves none behind, since the count may yet fail.
pub(super) fn check(what: &str, path: &Path) -> Result<(), Error> {
    let opened = match File::options().write(true).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => interrupt::hold(|| {
            File::create_new(path).map(drop).and_then(|()| fs::remove_file(path))
        }),
        opened => opened.map(drop),
    };
    opened.map_err(|cause| refusal(what, path, &cause))
}

pub(super) fn write(what: &str, path: &Path, text: &str) -> Result<(), Error> {
    interrupt::hold(|| fs::write(path, text)).map_err(|cause| refusal(what, path, &cause))
}

fn refusal(what: &str, path: &Path, cause: &io::Error) -> Error {
    let full = cause.kind() == io::ErrorKind::StorageFull;
    let message = format!("cannot write the {what} to `{}`: {cause}", path.display());
    Error::new(if full { ErrorKind::TooLarge } else { ErrorKind::Input }, Diagnostic::new(message))
}
