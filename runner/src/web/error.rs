use std::path::PathBuf;

use crate::error::quoted;

#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error("{} holds no project.godot", .0.display())]
    NoProject(PathBuf),
    #[error("{}: {}", match wanted { Some(name) => format!("no web preset is named `{name}`; there are"), None => "the project has several web presets".to_owned() }, found.join(", "))]
    WhichPreset {
        wanted: Option<String>,
        found: Vec<String>,
    },
    #[error("an unpinned engine comes with no export templates")]
    NoTemplates,
    #[error("there is no export template at {}", .0.display())]
    NoTemplate(PathBuf),
    #[error("the export failed: the engine {reason}{}", quoted(output))]
    Export { reason: String, output: String },
    #[error("{} holds no index.html", .0.display())]
    NotAnExport(PathBuf),
    #[error("cannot listen on port {port}: {reason}")]
    Listen { port: u16, reason: String },
    #[error("found no node_modules/@playwright/test in or above {}", .0.display())]
    NoPlaywright(PathBuf),
    #[error("Playwright {reason}, and left no report{}", quoted(output))]
    NoReport { reason: String, output: String },
    #[error("Playwright ran no test{}", quoted(output))]
    NothingRan { output: String },
}

impl WebError {
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::NoProject(_) => "set `project` in [gdextest.web]",
            Self::WhichPreset { .. } => "choose one with --preset, or `preset` in [gdextest.web]",
            Self::NoTemplates | Self::NoTemplate(_) => {
                "name a web template with --template or `template` in [gdextest.web], or use the pinned engine"
            }
            Self::NotAnExport(_) => "`gdextest web export` makes one",
            Self::Listen { .. } => "choose another with --port; 0 takes any free one",
            Self::NoPlaywright(_) => {
                "run `npm install --save-dev @playwright/test`, or set `tests` in [gdextest.web]"
            }
            Self::NoReport { reason, .. } if reason.contains("hung") => {
                "for a long suite, raise `timeout_ms` in [gdextest.web]"
            }
            _ => return None,
        })
    }
}
