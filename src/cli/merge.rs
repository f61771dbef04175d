//! The `merge` command.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::error::{Error, Result};

use super::analyze::present;
use super::args::{Output, svg_path};
use super::{Stop, file};
use crate::plan::{Merger, read_source};

/// The largest file of shares.
const BYTES: usize = 256 << 20;
/// Bad files past so many go unread.
const MISTAKES: usize = 20;

#[derive(Debug, Args)]
pub(super) struct Merge {
    /// What each `analyze --shard` printed, in any order; `-` is standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Also draw the tables as a chart, in this file
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path, value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn run(&self) -> std::result::Result<(), Stop> {
        self.plot.as_deref().map_or(Ok(()), |path| file::check("chart", path))?;
        let mut merger = Merger::default();
        let errors = self.files.iter().filter_map(|path| add(&mut merger, path).err());
        let mistakes: Vec<Diagnostic> =
            errors.take(MISTAKES).flat_map(|error| error.diagnostics().to_vec()).collect();
        if !mistakes.is_empty() {
            return Err(Error::from(mistakes).into());
        }
        present(&merger.finish()?, &self.output, self.plot.as_deref())
    }
}

fn add(merger: &mut Merger, path: &Path) -> Result<()> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".into() } else { format!("`{}`", path.display()) };
    let read = || {
        let input: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let source = Some(read_source(&name, input, BYTES)?).filter(|it| it.text.len() <= BYTES);
        source.ok_or_else(|| io::Error::other(format!("the limit is {} MiB", BYTES >> 20)))
    };
    let source = read().map_err(|cause| Diagnostic::new(format!("cannot read {name}: {cause}")))?;
    merger.add(&name, &source.text)
}
