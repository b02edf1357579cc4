//! One page that holds a whole run and loads nothing. Its script and style are in `report/page`.
//!
//! Users' text reaches the page only as JSON, and the script only ever makes text nodes of it.

mod entries;
mod files;
mod headline;
mod pictures;
mod sources;

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gdextest_protocol::results::{Results, Run};
use serde::Serialize;
use sha2::{Digest, Sha256};

use self::entries::{Entries, Entry};
pub use self::files::{Absent, Files};
use self::headline::Headline;
use self::sources::Excerpt;

/// How every page begins, which tells it from a user's own file.
pub const HTML_OPENING: &str = "<!DOCTYPE html>\n<html lang=\"en\" data-generator=\"gdextest\">";

const STYLE: [&str; 3] = [
    include_str!("../../page/page.css"),
    include_str!("../../page/entry.css"),
    include_str!("../../page/viewer.css"),
];
/// Each comes after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("../../page/dom.js"),
    include_str!("../../page/pixels.js"),
    include_str!("../../page/viewer.js"),
    include_str!("../../page/entry.js"),
    include_str!("../../page/summary.js"),
    include_str!("../../page/page.js"),
];

/// What the results cannot tell: coverage, for one, can fail a run whose tests have all passed.
pub struct Outcome {
    pub exit_code: u8,
    /// Sentences for the top of the page.
    pub remarks: Vec<String>,
}

/// `report/page/data.d.ts` has the same shapes.
#[derive(Serialize)]
struct Data<'a> {
    run: Option<&'a Run>,
    remarks: Vec<String>,
    left_out: Vec<String>,
    entries: Vec<Entry<'a>>,
    excerpts: Vec<Excerpt>,
}

pub fn html(results: &Results, outcome: &Outcome, files: &dyn Files) -> io::Result<Vec<u8>> {
    let gathered = Entries::gather(results, files);
    let Headline {
        tone,
        title,
        counts,
    } = Headline::of(&gathered.entries, outcome.exit_code);
    let data = Data {
        run: results.run.as_ref(),
        remarks: headline::remarks(results, outcome),
        left_out: gathered.left_out,
        entries: gathered.entries,
        excerpts: gathered.excerpts,
    };
    // In a script element only `<` can begin markup, and in JSON it can only be inside a string.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let (style, script, exit_code) = (STYLE.concat(), script(), outcome.exit_code);
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let mut page = format!(
        r#"{HTML_OPENING}
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{hash}'">
<title>{title}: {counts} - gdextest</title>
<style>
{style}</style>
<body class="{tone}">
<header><h1>{title}</h1> <span class="exit">exit code {exit_code}</span><p class="counts">{counts}</p></header>
<main><p>The tests are shown by a script. If they do not appear, download this file and open it in a browser.</p></main>
<script type="application/json" id="data">{data}</script>
<script type="module" async>{script}</script>
"#
    );
    // They come last, so that the page shows before the browser has read them.
    for (index, picture) in gathered.pictures.iter().enumerate() {
        let content_type = picture.content_type;
        page += &format!(
            r#"<script type="text/plain" id="picture-{index}">data:{content_type};base64,"#
        );
        BASE64_STANDARD.encode_string(&picture.bytes, &mut page);
        page += "</script>\n";
    }
    page += "</body>\n</html>\n";
    Ok(page.into_bytes())
}

/// The modules as one, since the page has no files to import. So each import must be one line.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let own: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
    own.join("\n")
}
