//! `gdextest test` and `gdextest list`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gdextest_protocol::flags::RunnerFlags;
use gdextest_protocol::results::Results;
use gdextest_report::{ConsoleStyle, Reporter};
use gdextest_runner::files::{clear_report, write_atomically};
use gdextest_runner::pipeline::named_files::NamedFiles;
use gdextest_runner::pipeline::outputs::{self, Output};
use gdextest_runner::pipeline::prepare::Tools;
use gdextest_runner::pipeline::report_files::{ReportFiles, annotations, scrubber};
use gdextest_runner::pipeline::watch::Watcher;
use gdextest_runner::pipeline::{coverage, failed, run, targets};
use gdextest_runner::project::{self, Project};
use gdextest_supervisor::interrupt;
use gdextest_verdict::Exit;

use super::events::Events;
use super::html::Page;
use crate::args::{PrepareArgs, SelectionArgs, TestArgs};
use crate::error::Result;
use crate::terminal::{self, Terminal, note, print};

/// Another engine process is worth its start when it would save this much.
const WORTH_A_WORKER_MS: u64 = 2000;

pub fn list(
    root: &Path,
    prepare: &PrepareArgs,
    selection: &SelectionArgs,
    flags: &RunnerFlags,
    json: Option<Option<PathBuf>>,
) -> Result<Exit> {
    let project = Project::open(root);
    let opened = project.as_ref().ok();
    let raw_log = opened.and_then(|project| project.config.test.raw_log.as_ref());
    let list = json.iter().flatten().map(|path| (Output::List, path));
    outputs::check(
        list.chain(raw_log.map(|path| (Output::RawLog, path))),
        opened,
    )?;
    json.iter()
        .flatten()
        .try_for_each(|path| clear_report(path))?;
    let (project, ui, prepare) = (project?, &mut Terminal::default(), prepare.options(false));
    let mut options = selection.options(&project, flags)?;
    let tools = Tools::gather(&project, &prepare, ui)?;
    targets::find(&mut options.tests.selection, &tools)?;
    let tests = run::list(&tools, &options, ui);
    outputs::remember_raw_log(&project, options.raw_log.as_ref());
    let mut tests = tests?;
    for test in &mut tests {
        test.drop_internals();
    }
    let as_json =
        || serde_json::to_string(&HashMap::from([("tests", &tests)])).map_err(std::io::Error::from);
    match json {
        Some(Some(path)) => write_atomically(&path, (as_json()? + "\n").as_bytes())?,
        Some(None) => print(as_json()?),
        None => {
            let ids: String = tests
                .iter()
                .map(|test| format!("\n{}", test.id()))
                .collect();
            print(format_args!(
                "# gdextest list: {} tests selected{ids}",
                tests.len()
            ));
        }
    }
    Ok(Exit::Passed)
}

pub fn test(root: &Path, args: &TestArgs, flags: &RunnerFlags) -> Result<Exit> {
    let from_flags = flags
        .json
        .iter()
        .chain(&flags.report_path)
        .map(PathBuf::from);
    let files = ReportFiles {
        json: args.output.json.iter().cloned().chain(from_flags).collect(),
        junit: args.output.junit.clone(),
        html: args.output.html.clone(),
    };
    let open = || {
        Project::open(root).map(|mut project| {
            project.instrumentation = args.instrumentation();
            project
        })
    };
    let format = args.output.message_format;
    let once = |events: &mut Events| {
        let project = open();
        let opened = project.as_ref().ok();
        let configured = opened.and_then(|project| project.config.test.raw_log.clone());
        let raw_log = args.output.raw_log.clone().or(configured);
        events.check_apart(files.paths().chain(&raw_log))?;
        files.clear(raw_log.as_ref(), opened)?;
        let project = project?;
        let exit = test_once(&project, root, args, flags, &files, events);
        outputs::remember_raw_log(&project, raw_log.as_ref());
        exit
    };
    if !args.watch {
        return Ok(Events::around(format, once));
    }
    let failed = |error| Events::around(format, |_| Err(error));
    let ended = watch(args, &files, open, || Events::around(format, once));
    Ok(ended.unwrap_or_else(failed))
}

fn watch(
    args: &TestArgs,
    files: &ReportFiles,
    open: impl Fn() -> project::Result<Project>,
    once: impl Fn() -> Exit,
) -> Result<Exit> {
    let mut watcher = Watcher::new()?;
    let mut project = open()?;
    loop {
        // While the config is broken, the last good one says what to watch.
        project = open().unwrap_or(project);
        let logs = args
            .output
            .raw_log
            .iter()
            .chain(&project.config.test.raw_log);
        watcher.cover(
            &project,
            &files.paths().chain(logs).cloned().collect::<Vec<_>>(),
        )?;
        let exit = once();
        if interrupt::requested() {
            return Ok(exit);
        }
        note("waiting for a change; Ctrl-C ends");
        note(format_args!("{} changed", watcher.wait()?.display()));
    }
}

fn test_once(
    project: &Project,
    root: &Path,
    args: &TestArgs,
    flags: &RunnerFlags,
    files: &ReportFiles,
    events: &mut Events,
) -> Result<Exit> {
    let (ui, output, config) = (&mut Terminal::default(), &args.output, &project.config.test);
    let quiet = output.quiet || (!output.verbose && flags.quiet.unwrap_or(config.quiet));
    if !args.coverage {
        args.coverage_report.refuse_without("--coverage")?;
    } else if args.no_run {
        args.coverage_report
            .refuse_without("a run, and --no-run only builds")?;
    } else {
        args.coverage_report.folder(project)?.clear()?;
    }
    let mut options = args.options(project, flags)?;
    options.hash_libraries = !files.json.is_empty() && !output.reproducible;
    let diagnoses = config.diagnose && !args.no_diagnose;
    options.tests.diagnose = diagnoses.then(|| args.rerun_words(root, flags));
    if args.watch {
        options.tests.first = failed::LastFailures::read(project).tests;
    }
    let prepare = args.prepare.options(quiet);
    let tools = Tools::gather(project, &prepare, ui)?;
    targets::find(&mut options.tests.selection, &tools)?;
    if args.no_run {
        tools.build()?;
        note(format_args!(
            "built the tests in {}",
            project.build_dir().display()
        ));
        return Ok(Exit::Passed);
    }

    let progress = !output.verbose && args.debugger.is_none();
    let style = ConsoleStyle {
        quiet,
        progress,
        rerun: Some(args.rerun_words(root, flags)),
        ..ConsoleStyle::default()
    };
    let mut reporters: Vec<Box<dyn Reporter>> = vec![Box::new(terminal::console(
        output.color,
        config.color,
        style,
    ))];
    if let Some(annotations) = annotations(terminal::out(), project) {
        reporters.push(Box::new(annotations));
    }
    reporters.extend(events.reporter(&tools));
    // Held until the files are written, which a first Ctrl-C must not cut short.
    let (mut results, fixture, _ctrl_c) = run::test(&tools, &options, &mut reporters, ui)?;
    if args.jobs.is_none()
        && config.jobs.is_none()
        && args.debugger.is_none()
        && more_workers_would_pay(&results)
    {
        note("these suites would finish sooner side by side: try `-j auto`");
    }
    if args.keep_fixture {
        note(format_args!("the fixture is in {}", fixture.display()));
    }
    if output.reproducible {
        scrubber(project, &[&fixture]).results(&mut results);
    }
    files.write(&results, &project.root, false)?;
    let exit = Exit::of(&results);
    let ended = match coverage::gather(&tools, &options, &results, ui) {
        Ok(None) => Ok(exit),
        Ok(Some(measured)) => (args.coverage_report.report(project, &measured, quiet))
            .map(|of_coverage| super::coverage::combined(exit, of_coverage)),
        Err(error) => Err(error.into()),
    };
    if files.html.is_none() {
        return ended;
    }
    let page = Page {
        files,
        results: &results,
        reproducible: output.reproducible,
    };
    page.write(&NamedFiles::of(project), ended)
}

/// Whole suites go to workers, so the longest one is as fast as it gets.
fn more_workers_would_pay(results: &Results) -> bool {
    let mut suites: HashMap<&str, u64> = HashMap::new();
    results
        .results
        .iter()
        .for_each(|result| *suites.entry(&result.suite).or_default() += result.duration_ms);
    let saved = suites.values().sum::<u64>() - suites.values().max().unwrap_or(&0);
    saved >= WORTH_A_WORKER_MS
        && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
}
