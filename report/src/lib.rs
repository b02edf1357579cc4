//! Turns events and results into what people and tools read: the console, annotations, JSON, JUnit
//! and HTML. It also merges the results of shards.
//!
//! It knows nothing of projects or engines, and opens no file.

mod attachments;
mod console;
mod github;
mod html;
mod in_order;
mod json_events;
mod junit;
pub mod merge;
mod reporter;
mod reproducible;

pub use console::{Console, ConsoleStyle};
use gdextest_protocol::results::Results;
pub use github::Annotations;
pub use html::{Absent, Files, HTML_OPENING, Outcome, html};
pub use json_events::{JsonEvents, SourceFolders};
pub use junit::junit;
pub use reporter::Reporter;
pub use reproducible::{Folders, Scrubber};

pub fn json(results: &Results, indented: bool) -> std::io::Result<Vec<u8>> {
    let mut json = if indented {
        serde_json::to_vec_pretty(results)?
    } else {
        serde_json::to_vec(results)?
    };
    json.push(b'\n');
    Ok(json)
}
