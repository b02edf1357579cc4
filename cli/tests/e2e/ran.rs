//! What a command said, and checks of it.

use serde_json::Value;

use crate::sandbox::REPOSITORY;

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub json: Value,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "lacks {text:?}:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "has {text:?}:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn results(&self) -> impl Iterator<Item = (String, &Value)> {
        let results = self.json["results"]
            .as_array()
            .unwrap_or_else(|| panic!("no results:\n{}", self.stderr))
            .iter();
        results.map(|result| {
            (
                format!(
                    "{}.{}",
                    result["suite"].as_str().unwrap(),
                    result["name"].as_str().unwrap()
                ),
                result,
            )
        })
    }

    /// Each result as `id status`.
    pub fn outcomes(&self) -> Vec<String> {
        self.results()
            .map(|(id, result)| format!("{id} {}", result["status"].as_str().unwrap()))
            .collect()
    }

    /// Each row has an id, a status, the place of every failure, and text that the first must contain.
    /// A place is a line of the test's own file, or `file:line`.
    pub fn has_outcomes(&self, table: &str) {
        let table = std::fs::read_to_string(REPOSITORY.join(table)).unwrap();
        let rows = table.lines().skip(1);
        let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
        let outcomes = rows.iter().map(|row| format!("{} {}", row[0], row[1]));
        assert_eq!(self.outcomes(), outcomes.collect::<Vec<_>>());
        for row in rows.iter().filter(|row| row[1] != "pass") {
            let result = self.result(row[0]);
            let failures = result["failures"].as_array().unwrap();
            let places = failures
                .iter()
                .map(|failure| match failure["file"] == result["file"] {
                    true => failure["line"].to_string(),
                    false => place(failure),
                });
            assert!(
                places.collect::<Vec<_>>().join(" ") == row[2]
                    && failures[0]["message"].as_str().unwrap().contains(row[3]),
                "{}: {failures:#?}",
                row[0]
            );
        }
    }

    /// A line of `source` that ends in `at: NAME` is where the first failure of that test must point.
    #[track_caller]
    pub fn points_at_marks(&self, file: &str, source: &str) {
        let marks = source.lines().zip(1..);
        let marks = marks.filter_map(|(text, line)| Some((text.rsplit_once(" at: ")?.1, line)));
        let marks: Vec<_> = marks.collect();
        assert!(!marks.is_empty(), "{file} has no mark");
        for (name, line) in marks {
            let (_, result) = self
                .results()
                .find(|(_, result)| result["name"] == name)
                .expect(name);
            assert_eq!(
                place(&result["failures"][0]),
                format!("{file}:{line}"),
                "{name}\n{}",
                self.stdout
            );
        }
    }

    /// The functions in the stack of a result's first failure.
    pub fn stack(&self, id: &str) -> Vec<&str> {
        let frames = self.result(id)["failures"][0]["stack"]
            .as_array()
            .into_iter()
            .flatten();
        frames
            .map(|frame| frame["function"].as_str().unwrap())
            .collect()
    }

    pub fn failed(&self) -> Vec<String> {
        let has_failed =
            |result: &Value| result["status"] == "fail" || result["status"] == "crashed";
        let failed = self.results().filter(|(_, result)| has_failed(result));
        failed.map(|(id, _)| id).collect()
    }

    /// Each of a result's failures as `kind: message`, a line each.
    pub fn failures(&self, id: &str) -> String {
        let failures = self.result(id)["failures"].as_array().unwrap().iter();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let lines =
            failures.map(|one| format!("{}: {}", text(&one["kind"]), text(&one["message"])));
        lines.collect::<Vec<_>>().join("\n")
    }

    pub fn result(&self, id: &str) -> &Value {
        self.results()
            .find(|(found, _)| found == id)
            .unwrap_or_else(|| panic!("no {id}:\n{}", self.stdout))
            .1
    }

    pub fn output(&self, id: &str) -> &str {
        self.result(id)["output"]
            .as_str()
            .unwrap_or_default()
            .trim_end()
    }
}

pub fn place(failure: &Value) -> String {
    format!(
        "{}:{}",
        failure["file"].as_str().unwrap_or_default(),
        failure["line"]
    )
}

/// Compares with a stored snapshot, apart from what depends on the machine.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let filters = vec![
        (r"\d+ ms( total)?\)", "N ms$1)"),
        (r"Godot \d\S*, ", "Godot VERSION, "),
        (r"with \S*/Xvfb", "with XVFB"),
        (r"\b[0-9a-f]{64}\b", "HASH"),
        (r#"time="[\d.]+""#, r#"time="T""#),
        (r"\.(rs|cpp):\d+", ".$1:LINE"),
        (r#"line="\d+""#, r#"line="LINE""#),
    ];
    insta::with_settings!({ filters => filters, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
