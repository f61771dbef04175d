//! A panic, on any thread, is shown as an internal error.

use std::panic;

use puzzlec::{Error, ErrorKind};

use super::{exit_code, interrupt, ranks, show};

/// What follows the message.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    /// At once, since other threads or ranks may be waiting for this one, and would wait for ever.
    Exit,
    /// To where the panic is caught.
    Unwind,
}

pub(super) fn report(then: Then) {
    panic::set_hook(Box::new(move |panic| {
        // Several threads often fail the same check. The first keeps the stream until the end.
        let _stream = std::io::stderr().lock();
        let what = panic.payload_as_str().unwrap_or("a check failed");
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        show(&Error::internal(format!("{what} (puzzlec {}{place})", env!("CARGO_PKG_VERSION"))));
        if then == Then::Exit {
            interrupt::tidy();
            ranks::abort(exit_code(ErrorKind::Internal));
        }
    }));
}
