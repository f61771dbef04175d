//! The two streams. Colours reach a terminal only, and not under `NO_COLOR`.

use std::io::{self, Write};

/// Writes a result on standard output.
pub(super) fn print(text: &str) -> io::Result<()> {
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Writes on standard error. If that fails, there is nowhere left to say so.
pub(super) fn note(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}
