//! `gdextest web`.

use std::path::Path;

use gdextest_report::ConsoleStyle;
use gdextest_runner::Project;
use gdextest_runner::pipeline::named_files::NamedFiles;
use gdextest_runner::pipeline::report_files::{ReportFiles, annotations};
use gdextest_verdict::Exit;
use gdextest_web_runner::{self as web, Export, ExportOptions, Server};

use super::html::Page;
use crate::args::web::{ExportArgs, WebArgs, WebCommand, WebTestArgs};
use crate::error::Result;
use crate::terminal::{self, Terminal, note, print};

pub fn run(root: &Path, args: WebArgs) -> Result<Exit> {
    match args.command {
        None if gdextest_web::run("gdextest web", &args.query) => {}
        None => return Ok(Exit::Failed),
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
        Ok(web::export(project, &options, &mut Terminal::default())?)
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
        html: args.html.clone(),
    };
    files.clear(None, None)?;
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
    if let Some(mut annotations) = annotations(std::io::stdout(), &project) {
        annotations.write(&results);
    }
    files.write(&results, &project.root, false)?;
    let page = Page {
        files: &files,
        results: &results,
        reproducible: false,
    };
    page.write(&NamedFiles::of(&project), Ok(Exit::of(&results)))
}
