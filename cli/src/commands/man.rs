//! The man pages of a release archive, made from the same text as `--help`.

use std::io;
use std::path::Path;

use clap::CommandFactory;
use gdextest_verdict::Exit;

use crate::args::Cli;
use crate::error::Result;

/// Writes `gdextest.1`, and a page for each command that it refers to.
pub fn write(folder: &Path) -> Result<Exit> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|error| {
            let message = format!("cannot write man pages to {}: {error}", folder.display());
            io::Error::new(error.kind(), message)
        })?;
    Ok(Exit::Passed)
}
