//! The `cache` command.

use std::io;
use std::path::Path;

use clap::{Args, ValueEnum};
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::Error;

use super::args::Output;
use super::{Stop, print};
use crate::report::CacheReport;
use crate::store::{self, Store};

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
    let store = Store::new(store::default_folder().ok_or_else(|| Error::from(homeless()))?);
    let entries = store.all().map_err(|cause| cannot("read", store.folder(), &cause))?;
    let mut report =
        CacheReport::new(store.folder(), &entries, store::limit().map_err(Error::from)?);
    if args.clear || args.action == Action::Clear {
        store.remove_abandoned_drafts();
        // One table that must stay does not keep the others.
        let removals: Vec<_> = entries
            .iter()
            .map(|entry| entry.remove().map_err(|cause| cannot("remove", &entry.path, &cause)))
            .collect();
        removals.into_iter().collect::<Result<(), Error>>()?;
        report.cleared = true;
    }
    print(&report, &args.output)
}

fn cannot(verb: &str, path: &Path, cause: &io::Error) -> Error {
    Diagnostic::new(format!("cannot {verb} {}: {cause}", path.display())).into()
}
