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

    /// Each row has an id, a status, the number of failures, and text that the first must contain.
    /// That is after its file, with or without its line.
    pub fn has_outcomes(&self, table: &str) {
        let table = std::fs::read_to_string(REPOSITORY.join(table)).unwrap();
        let rows = table.lines().skip(1);
        let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
        let outcomes = rows.iter().map(|row| format!("{} {}", row[0], row[1]));
        assert_eq!(self.outcomes(), outcomes.collect::<Vec<_>>());
        for row in rows.iter().filter(|row| row[1] != "pass") {
            let failures = self.result(row[0])["failures"].as_array().unwrap();
            let [file, message] = ["file", "message"].map(|key| failures[0][key].as_str().unwrap());
            let first = format!("{file} {message}\n{file}:{} {message}", failures[0]["line"]);
            assert!(
                failures.len().to_string() == row[2] && first.contains(row[3]),
                "{}: {failures:#?}",
                row[0]
            );
        }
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

/// Compares with a stored snapshot, apart from what depends on the machine.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let filters = vec![
        (r"\d+ ms( total)?\)", "N ms$1)"),
        (r"Godot \d\S*, ", "Godot VERSION, "),
        (r"\b[0-9a-f]{64}\b", "HASH"),
        (r#"time="[\d.]+""#, r#"time="T""#),
        (r"\.(rs|cpp):\d+", ".$1:LINE"),
        (r#"line="\d+""#, r#"line="LINE""#),
    ];
    insta::with_settings!({ filters => filters, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
