//! Pages that show the counts beside the source. They hold no script and load nothing.

use std::collections::HashSet;

use quick_xml::escape::escape;

use crate::counts::{Coverage, Lines, Tally, missed, range_text};

pub const INDEX: &str = "index.html";
/// The folder of the other pages.
pub const FILES: &str = "files";
const STYLE: &str = include_str!("style.css");
/// Well within what file systems allow for a name.
const LONGEST_NAME: usize = 120;

/// Each page with its path. `source` gives the text of a file, if it can be had.
pub fn pages(
    coverage: &Coverage,
    mut source: impl FnMut(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let (mut pages, mut rows, mut taken) = (Vec::new(), String::new(), HashSet::new());
    for (file, lines) in coverage.files() {
        let path = page_path(file, &mut taken);
        let link = format!("<a href=\"{path}\">{}</a>", escape(file));
        rows += &index_row(&link, Tally::of(lines));
        pages.push((path, file_page(file, lines, source(file).as_deref())));
    }
    let body = format!(
        "<h1>Coverage</h1>\n{}<table class=\"files\">\n\
         <thead><tr><th>File<th>Lines<th>Run<th>Not run<th>Share<th></thead>\n\
         <tbody>\n{rows}</tbody>\n<tfoot>{}</tfoot>\n</table>\n",
        summary(coverage.total()),
        index_row("Total", coverage.total())
    );
    pages.push((INDEX.to_owned(), page("Coverage", &body)));
    pages
}

/// One plain name, since a file's own path may lead out of the folder or need escaping in a link.
fn page_path(file: &str, taken: &mut HashSet<String>) -> String {
    let plain = file.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let plain = plain[plain.len().saturating_sub(LONGEST_NAME)..].to_ascii_lowercase();
    let (mut name, mut number) = (plain.clone(), 1);
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{plain}-{number}");
    }
    format!("{FILES}/{name}.html")
}

fn page(title: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n{body}</html>\n",
        escape(title)
    )
}

fn summary(tally: Tally) -> String {
    let (percent, Tally { covered, lines }) = (tally.percent(), tally);
    format!("<p><strong>{percent}</strong> of the lines ran: {covered} of {lines}.</p>\n")
}

fn index_row(name: &str, tally: Tally) -> String {
    let (percent, Tally { covered, lines }) = (tally.percent(), tally);
    format!(
        "<tr><td>{name}<td>{lines}<td>{covered}<td>{}<td>{percent}\
         <td><div class=\"bar\"><div style=\"width:{percent}\"></div></div>\n",
        lines - covered
    )
}

fn file_page(file: &str, lines: &Lines, source: Option<&str>) -> String {
    let mut body = format!(
        "<nav><a href=\"../{INDEX}\">All files</a></nav>\n<h1>{}</h1>\n{}",
        escape(file),
        summary(Tally::of(lines))
    );
    let link = |range: (u32, u32)| format!("<a href=\"#L{}\">{}</a>", range.0, range_text(range));
    let links: Vec<String> = missed(lines).into_iter().map(link).collect();
    if !links.is_empty() {
        body += &format!("<p>Not run: {}</p>\n", links.join(", "));
    }
    let text = source.unwrap_or_default().trim_start_matches('\u{feff}');
    let text: Vec<&str> = text.lines().collect();
    let beyond = || lines.keys().filter(|&&line| line as usize > text.len());
    if source.is_none() {
        body += "<p>The source was not found.</p>\n";
    } else if beyond().next().is_some() {
        body += "<p>The source has changed since it was compiled.</p>\n";
    }
    body += "<table class=\"source\">\n<thead><tr><th>Line<th>Times<th></thead>\n<tbody>\n";
    let rows = (1..).zip(text.iter().copied());
    for (number, code) in rows.chain(beyond().map(|&line| (line, ""))) {
        let (class, count) = match lines.get(&number) {
            None => ("", String::new()),
            Some(0) => (" class=\"missed\"", "0".to_owned()),
            Some(count) => (" class=\"ran\"", count.to_string()),
        };
        body += &format!(
            "<tr id=\"L{number}\"{class}><td><a href=\"#L{number}\">{number}</a><td>{count}<td>{}</tr>\n",
            escape(code)
        );
    }
    page(file, &(body + "</tbody>\n</table>\n"))
}
