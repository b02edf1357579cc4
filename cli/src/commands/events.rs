//! `gdextest test --message-format json`, which leaves stdout to the events.

use std::io::{self, Stdout};
use std::path::{Path, PathBuf};

use gdextest_report::{JsonEvents, Reporter, SourceFolders};
use gdextest_runner::pipeline::prepare::Tools;
use gdextest_supervisor::interrupt;
use gdextest_verdict::Exit;

use crate::args::MessageFormat;
use crate::error::{Error, Result};
use crate::terminal;

/// The events of one run. They go nowhere unless they were asked for.
pub struct Events(Option<JsonEvents<Stdout>>);

impl Events {
    /// Sends the events that begin and end `run`, and reports its error.
    pub fn around(format: MessageFormat, run: impl FnOnce(&mut Self) -> Result<Exit>) -> Exit {
        let mut events = Self(None);
        if format == MessageFormat::Json {
            terminal::leave_stdout_to_events();
            events.0 = Some(JsonEvents::start(io::stdout()));
        }
        let exit = run(&mut events).unwrap_or_else(|error| {
            if let Some(stream) = &mut events.0 {
                stream.error(&error.message, error.hint.as_deref());
            }
            error.report()
        });
        if let Some(stream) = events.0 {
            let interrupted = interrupt::requested();
            stream.finish(if interrupted { Exit::Interrupted } else { exit } as u8);
        }
        exit
    }

    /// Refuses a report file that would be written among the events.
    pub fn check_apart<'a>(&self, mut files: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        match files.find(|file| self.0.is_some() && is_stdout(file)) {
            Some(file) => Err(Error::usage(format!(
                "{} is stdout, which --message-format json keeps for its events",
                file.display()
            ))),
            None => Ok(()),
        }
    }

    pub fn reporter<'a>(&'a mut self, tools: &'a Tools) -> Option<Box<dyn Reporter + 'a>> {
        let stream = self.0.as_mut()?;
        let text = |folder: &PathBuf| folder.display().to_string();
        stream.folders = SourceFolders {
            root: text(&tools.project.root),
            godot_project: tools.project.godot_project().as_ref().map(text),
        };
        Some(Box::new(stream))
    }
}

fn is_stdout(file: &Path) -> bool {
    let names = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
    names.map(Path::new).contains(&file)
}
