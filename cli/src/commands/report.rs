//! `gdextest report`.

use std::io::Write;
use std::path::Path;

use gdextest_protocol::results::Results;
use gdextest_report::ConsoleStyle;
use gdextest_runner::pipeline::coverage::is_tracefile;
use gdextest_runner::pipeline::named_files::NamedFiles;
use gdextest_runner::pipeline::report_files::ReportFiles;
use gdextest_verdict::Exit;

use super::coverage;
use super::html::Page;
use crate::args::ReportArgs;
use crate::error::{Error, Result};
use crate::terminal::{self, note};

pub fn run(root: &Path, mut args: ReportArgs) -> Result<Exit> {
    let tracefiles: Vec<_> = (args.files.extract_if(.., |file| is_tracefile(file))).collect();
    let files = ReportFiles {
        json: args.json.iter().cloned().collect(),
        junit: args.junit.clone(),
        html: args.html.clone(),
    };
    if tracefiles.is_empty() {
        args.coverage
            .refuse_without("an lcov file, whose name ends in .info or .lcov")?;
    } else if args.files.is_empty() {
        if files.paths().next().is_some() {
            return Err(Error::usage("--json, --junit and --html need result files"));
        }
        return args.coverage.merge(root, &tracefiles, true);
    }
    let mut named = NamedFiles::around(root);
    let results = merge_results(&args, &files, &mut named)?;
    let exit = Exit::of(&results);
    let ended = match tracefiles.is_empty() {
        true => Ok(exit),
        false => (args.coverage.merge(root, &tracefiles, args.json.is_some()))
            .map(|of_coverage| coverage::combined(exit, of_coverage)),
    };
    let page = Page {
        files: &files,
        results: &results,
        reproducible: false,
    };
    page.write(&named, ended)
}

fn merge_results(
    args: &ReportArgs,
    files: &ReportFiles,
    named: &mut NamedFiles,
) -> Result<Results> {
    let merged = files.merge(&args.files, named)?;
    if args.console {
        terminal::console(args.color, None, ConsoleStyle::default()).replay(&merged.results);
    }
    if files.json.is_empty() {
        let _ = std::io::stdout().write_all(&gdextest_report::json(&merged.results, true)?);
    }
    for file in &merged.unchecked {
        note(format_args!(
            "{} does not say which run it is part of, so completeness is unchecked",
            file.display()
        ));
    }
    merged
        .problems
        .iter()
        .for_each(|problem| note(format_args!("error: {problem}")));
    Ok(merged.results)
}
