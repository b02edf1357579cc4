//! Tests as an editor names them: by their file, by a line of it, or by their Rust path.

use std::ops::RangeInclusive;

use crate::test::{Runner, Test};

/// A word of the selection that names a file, and perhaps a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileTarget {
    /// As the user wrote it.
    pub word: String,
    /// Every name that a test's `file` may have for it, with `/` and with no `.` or inner `..`.
    pub names: Vec<String>,
    /// The lines on which a test must be declared. `None` is for all of them.
    pub lines: Option<Vec<RangeInclusive<u32>>>,
    pub exists: bool,
}

impl FileTarget {
    pub fn holds(&self, test: &Test) -> bool {
        let Some(lines) = &self.lines else {
            return self.is_file_of(test) || self.is_script_of(test);
        };
        // Each of these stands for its whole file.
        let is_whole = test.runner == Runner::Program || test.broken.is_some();
        (is_whole || lines.iter().any(|lines| lines.contains(&test.line))) && self.is_file_of(test)
    }

    pub fn is_file_of(&self, test: &Test) -> bool {
        let file = plain_path(&test.file);
        let is_same = |name: &String| match cfg!(windows) {
            true => name.eq_ignore_ascii_case(&file),
            false => *name == file,
        };
        self.names.iter().any(is_same)
    }

    /// A test that a script inherits is declared in another file, but its suite is named after the script.
    fn is_script_of(&self, test: &Test) -> bool {
        let scripts = self.names.iter();
        let mut scripts = scripts.filter_map(|name| name.strip_prefix("res://"));
        scripts.any(|script| {
            let class = test.suite.strip_prefix(script);
            script.ends_with(".gd")
                && class.is_some_and(|class| class.is_empty() || class.starts_with('.'))
        })
    }
}

/// Compilers name a file as it was given to them, so perhaps as `.\tests\..\a.cpp`.
pub fn plain_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.pop_if(|last| !["", ".."].contains(last)).is_some() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Splits `FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`. Compilers write a colon after the last two.
pub fn split_line(word: &str) -> (&str, Option<u32>) {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        let (head, number) = text.rsplit_once(':')?;
        let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| (head, number.parse().unwrap_or(u32::MAX)))
    }
    match split_number(word.strip_suffix(':').unwrap_or(word)) {
        Some((head, last)) => {
            let (file, line) = split_number(head).unwrap_or((head, last));
            (file, Some(line))
        }
        None => (word, None),
    }
}

/// Whether `path`, such as `a::b::c`, is that of the test. After `crate::` or the crate's name, it
/// may also be that of a module which holds the test.
pub fn is_rust_path_of(path: &str, crate_name: &str, suite: &str, name: &str) -> bool {
    if !path.contains("::") {
        return false;
    }
    // The cases of one function are named `function/case`.
    let function = name.split('/').next().unwrap_or(name);
    let path = segments(path);
    let name = if path.last().is_some_and(|last| last.contains('/')) {
        name
    } else {
        function
    };
    let whole = [segments(suite), vec![name]].concat();
    let Some(inside) = (path.strip_prefix(&["crate"])).or(path.strip_prefix(&[crate_name])) else {
        return whole == path;
    };
    // The tests at the top of a crate have its name for their suite.
    whole == path || whole.starts_with(inside) || (suite == crate_name && inside == [name])
}

fn segments(path: &str) -> Vec<&str> {
    let segments = path.split("::");
    segments.map(|name| name.trim_start_matches("r#")).collect()
}
