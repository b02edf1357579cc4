//! The arguments that `test` and `report` share for coverage.

use std::path::PathBuf;

use clap::Args;
use gdextest_coverage::Threshold;

#[derive(Args)]
#[command(next_help_heading = "Coverage")]
pub struct CoverageArgs {
    /// Exit with 1 if less than this percentage of the lines ran
    #[arg(long, value_name = "N")]
    pub fail_under: Option<Threshold>,
    /// Write lcov.info and the HTML here, and not to build/gdextest/coverage
    #[arg(long, value_name = "DIR")]
    pub coverage_dir: Option<PathBuf>,
}
