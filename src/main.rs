//! The `puzzlec` program: a command line and a server, on top of the library.

/// Some options with fields set. Options can gain fields, so they have no literal.
macro_rules! with {
    ($options:expr, { $($field:ident: $value:expr),* $(,)? }) => {{
        let mut options = $options;
        $(options.$field = $value;)*
        options
    }};
}

mod cli;
mod serve;

fn main() -> std::process::ExitCode {
    cli::main()
}
