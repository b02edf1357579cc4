//! `gdextest web`.

mod args;

use std::path::Path;

pub use args::WebArgs;
use args::{ExportArgs, WebCommand, WebTestArgs};
use gdextest_protocol::event::Event;
use gdextest_runner::report::{Annotations, ConsoleStyle, ReportFiles, Reporter};
use gdextest_runner::web::{self, Export, ExportOptions, Server};
use gdextest_runner::{Project, Result};

use crate::Exit;
use crate::commands::verdict;
use crate::terminal::{self, Terminal, note, print};

pub fn run(root: &Path, args: WebArgs) -> Result<Exit> {
    match args.command {
        None => return Ok(verdict(!gdextest_web::run("gdextest web", &args.query))),
        Some(WebCommand::Test(args)) => return test(root, &args),
        Some(WebCommand::Install) => web::install(&Project::open(root)?, &mut Terminal::default())?,
        Some(WebCommand::Export { out, export }) => {
            let export = export.run(&Project::open(root)?)?;
            if let Some(out) = &out {
                export.copy_to(out)?;
            }
            print(out.as_ref().unwrap_or(&export.folder).display());
        }
        Some(WebCommand::Serve {
            dir: Some(dir),
            port,
            ..
        }) => serve(&dir, port)?,
        Some(WebCommand::Serve {
            dir: None,
            port,
            export,
        }) => serve(&export.run(&Project::open(root)?)?.folder, port)?,
    }
    Ok(Exit::Passed)
}

impl ExportArgs {
    fn run(&self, project: &Project) -> Result<Export> {
        let options = ExportOptions {
            engine: self.engine.options(),
            preset: self.preset.clone(),
            template: self.template.clone(),
            release: (self.release || self.debug).then_some(self.release),
        };
        web::export(project, &options, &mut Terminal::default())
    }
}

fn serve(folder: &Path, port: u16) -> Result<()> {
    let server = Server::start(folder, port)?;
    print(server.url());
    note("serving the export; Ctrl-C ends");
    loop {
        std::thread::park();
    }
}

fn test(root: &Path, args: &WebTestArgs) -> Result<Exit> {
    let files = ReportFiles {
        json: args.json.iter().cloned().collect(),
        junit: args.junit.clone(),
    };
    files.clear()?;
    let project = Project::open(root)?;
    let playwright = web::Playwright::find(&project)?;
    let export = args.export.run(&project)?;
    let results = playwright.test(&export, &args.arguments, &mut Terminal::default())?;
    let config = &project.config.test;
    let style = ConsoleStyle {
        quiet: args.quiet || config.quiet,
        ..ConsoleStyle::default()
    };
    terminal::console(args.color, config.color, style).replay(&results);
    if let Some(mut annotations) = Annotations::from_environment(std::io::stdout(), &project) {
        annotations.event(Event::Ended(&results));
    }
    files.write(&results, false)?;
    Ok(verdict(results.failed()))
}
