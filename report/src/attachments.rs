//! The lines `[[ATTACHMENT|path]]`, by which Jenkins and GitLab find a test's files in its output.

use std::borrow::Cow;

use gdextest_protocol::results::TestResult;

const OPEN: &str = "[[ATTACHMENT|";
const CLOSE: &str = "]]";

/// `None` for a path that would end its line early, and so could pass for other lines.
pub fn attachment_line(path: &str) -> Option<String> {
    let fits = !path.contains(CLOSE) && !path.contains(char::is_control);
    fits.then(|| format!("{OPEN}{path}{CLOSE}\n"))
}

/// The output, without the lines that only repeat the test's attachments, as a web test's do.
pub fn printed(result: &TestResult) -> Cow<'_, str> {
    if result.attachments.is_empty() {
        return Cow::Borrowed(&result.output);
    }
    let repeats = |line: &str| {
        let named = line.trim_end().strip_prefix(OPEN)?.strip_suffix(CLOSE)?;
        let named = named.replace('\\', "/");
        let mut attached = result.attachments.iter();
        attached.find(|file| named.ends_with(file.path.trim_start_matches("../")))
    };
    let lines = result.output.split_inclusive('\n');
    Cow::Owned(lines.filter(|line| repeats(line).is_none()).collect())
}
