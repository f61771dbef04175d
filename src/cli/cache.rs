//! The `cache` command.

use clap::{Args, ValueEnum};
use puzzlec::{Diagnostic, Error};

use super::args::Output;
use super::{Stop, print};

#[derive(Debug, Args)]
pub(super) struct Cache {
    /// What to do with the tables. PUZZLEC_CACHE names their folder, and PUZZLEC_CACHE_LIMIT bounds its size
    #[arg(value_enum, default_value = "list")]
    action: Action,
    /// The same as `cache clear`
    #[arg(long, conflicts_with = "action")]
    clear: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Action {
    /// Show them
    List,
    /// Remove them, and no other file
    Clear,
}

pub(super) fn run(args: &Cache) -> Result<(), Stop> {
    let homeless = || Diagnostic::new("there is no cache folder").hint("name one in PUZZLEC_CACHE");
    let folder = puzzlec::Cache::default_folder().ok_or_else(|| Error::from(homeless()))?;
    let is_cleared = args.clear || args.action == Action::Clear;
    let action = if is_cleared { puzzlec::Cache::clear } else { puzzlec::Cache::list };
    print(&action(&folder)?, &args.output)
}
