//! What the page of `--html` holds. `web/tests/report.test.js` looks at it in a browser.

use serde_json::{Value, json};

use crate::attachments::{attachment, failed, results};
use crate::sandbox::{REPOSITORY, Sandbox};

pub struct Page {
    text: String,
    pub data: Value,
}

impl Page {
    pub fn read(project: &Sandbox, path: &str) -> Self {
        let text = project.read(path);
        let (_, rest) = text.split_once(r#"id="data">"#).unwrap();
        let data = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        Self { text, data }
    }

    #[track_caller]
    pub fn has_verdict(&self, tone: &str, title: &str, code: i32) {
        let (_, body) = self.text.split_once("<body ").unwrap();
        let (header, _) = body.split_once("</header>").unwrap();
        assert!(header.starts_with(&format!("class=\"{tone}\"")), "{header}");
        assert!(header.contains(&format!("<h1>{title}</h1>")), "{header}");
        assert!(header.contains(&format!("exit code {code}<")), "{header}");
    }

    fn entries(&self) -> &[Value] {
        self.data["entries"].as_array().unwrap()
    }

    fn entry(&self, id: &str) -> &Value {
        self.entries().iter().find(|it| it["id"] == id).unwrap()
    }

    /// The line of source that is marked for each of the entry's failures.
    fn marked_lines(&self, id: &str) -> Vec<Option<&str>> {
        let findings = self.entry(id)["findings"].as_array().unwrap();
        let marked = |place: &Value| {
            let excerpt = &self.data["excerpts"][place["excerpt"].as_u64()? as usize];
            let index = place["line"].as_u64()? - excerpt["first_line"].as_u64()?;
            excerpt["lines"][index as usize].as_str()
        };
        findings.iter().map(|it| marked(&it["place"])).collect()
    }

    /// For each attachment, the width of its picture or why there is none.
    fn attached(&self, id: &str) -> Vec<String> {
        let files = self.entry(id)["attachments"].as_array().unwrap();
        let describe = |file: &Value| match file["absent"].as_str() {
            Some(why) => why.to_owned(),
            None => file["picture"]["width"].to_string(),
        };
        files.iter().map(describe).collect()
    }

    fn pictures(&self) -> usize {
        self.text.matches(">data:image/").count()
    }
}

/// The header of a PNG, which is all that gdextest reads of one, and then `padding` bytes.
fn png(width: u32, padding: usize) -> Vec<u8> {
    let start = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    let size = [width, 1].map(u32::to_be_bytes).concat();
    [&start[..], &size, &vec![0; padding]].concat()
}

fn with_pictures(name: &str, paths: &[&str]) -> Value {
    let mut result = failed(name);
    result["attachments"] = (paths.iter().map(|path| attachment("other", path))).collect();
    result
}

fn failed_at(name: &str, places: &[(&str, u32)]) -> Value {
    let failure = |(file, line): &(&str, u32)| json!({"file": file, "line": line, "message": "no"});
    let mut result = failed(name);
    result["failures"] = places.iter().map(failure).collect();
    result
}

fn page_of(project: &Sandbox, entries: &[Value], code: i32) -> Page {
    project.write("r.json", results(entries));
    (project.run("report r.json --json ../all.json --html r.html")).exits(code);
    Page::read(project, "r.html")
}

#[test]
fn a_run_gives_its_failures_first_with_their_source_lines() {
    let project = Sandbox::empty();
    // The second is where the build, which was made in `examples`, says that its sources are.
    for folder in [".", "must-fail"] {
        project.copy_in(&REPOSITORY.join("examples/must-fail"), folder);
    }
    let project = project.with_build_of("must-fail");
    project.test("checks --html r.html").exits(1);
    let page = Page::read(&project, "r.html");
    page.has_verdict("red", "Failed", 1);
    assert_eq!(page.entries()[0]["state"], "failed");
    let line = page.marked_lines("checks.long_values_get_a_diff")[0].unwrap();
    assert!(line.contains("expect_eq!(numbers"), "{line}");
}

#[test]
fn an_earlier_page_never_passes_for_this_runs() {
    let project = Sandbox::puppet("");
    project.test("first.one --html r.html").exits(0);
    Page::read(&project, "r.html").has_verdict("green", "Passed", 0);
    let refused = project.test("first.one --raw-log r.html").exits(2);
    refused.says("is not a raw log");
    project.test("no_such_test --html r.html").exits(2);
    assert!(!project.has("r.html"));
}

#[test]
fn the_verdict_is_that_of_the_exit_code() {
    let project = Sandbox::puppet("");
    let passed = json!({"suite": "s", "name": "a", "status": "pass"});
    let with = |key: &str, value: Value| {
        let mut result = passed.clone();
        result[key] = value;
        [result]
    };
    let warnings = json!([{"message": "leaked"}]);
    for (entries, tone, title, code) in [
        (
            with("flaky", json!(true)),
            "amber",
            "Passed, with flaky tests",
            0,
        ),
        (
            with("warnings", warnings),
            "amber",
            "Passed, with warnings",
            0,
        ),
        (
            with("status", json!("skipped")),
            "amber",
            "Every test was skipped",
            0,
        ),
        (with("status", json!("crashed")), "red", "Failed", 1),
        (with("not_run", json!(true)), "red", "Failed", 1),
    ] {
        page_of(&project, &entries, code).has_verdict(tone, title, code);
    }

    page_of(&project, &[passed], 0).has_verdict("green", "Passed", 0);
    project.write("a.info", "SF:a.rs\nDA:1,0\nend_of_record\n");
    for (more, title, code, remark) in [
        ("a.info --fail-under 50", "Failed", 1, "--fail-under"),
        ("absent.info", "Error", 2, "absent.info"),
    ] {
        let line = format!("report r.json {more} --html r.html");
        project.run(&line).exits(code);
        let page = Page::read(&project, "r.html");
        page.has_verdict("red", title, code);
        assert!(page.data["remarks"][0].as_str().unwrap().contains(remark));
    }
    let alone = project.run("report a.info --html r.html").exits(2);
    alone.says("need result files");

    project
        .test("--tag basic --shard 0/2 --html r.html")
        .exits(0);
    assert!(project.read("r.html").contains("only shard 0/2"));
    project.run("report ../results.json --html r.html").exits(2);
    let page = Page::read(&project, "r.html");
    page.has_verdict("red", "Error", 2);
    assert_eq!(page.entries()[0]["id"], "(run).merge");
}

#[test]
fn each_shard_has_its_own_pictures_and_equal_ones_are_held_once() {
    let project = Sandbox::empty();
    let [frame, shared, gone] =
        ["frame", "shared", "gone"].map(|name| format!("build/gdextest/attachments/{name}.png"));
    project.write(&frame, png(9, 0));
    project.write(&shared, png(3, 0));
    project.write(&format!("../0/{frame}"), png(1, 0));
    project.write("../1/attachments/frame.png", png(2, 0));
    project.write("../1/tests/b.gd", "beside\n");
    project.write(
        "../0/r.json",
        results(&[with_pictures("a", &[&frame, &shared])]),
    );
    let second = [
        with_pictures("b", &[&frame, &shared, &gone]),
        failed_at("c", &[("res://tests/b.gd", 1)]),
    ];
    project.write("../1/r.json", results(&second));
    project
        .run("report ../0/r.json ../1/r.json --html r.html")
        .exits(1);
    let page = Page::read(&project, "r.html");
    assert_eq!(page.attached("s.a"), ["1", "3"]);
    assert_eq!(page.attached("s.b"), ["2", "3", "missing"]);
    assert_eq!(page.pictures(), 3);
    assert_eq!(page.data["left_out"], json!(["1 attachment (missing)"]));
    assert_eq!(page.marked_lines("s.c"), [Some("beside")]);
}

#[test]
fn only_the_projects_pictures_and_code_are_read() {
    let project = Sandbox::empty();
    project.configure("fixture.project = \"../game\"");
    project.write("../game/a.gd", "\u{feff}in the game\r\n");
    project.write("src/a.rs", "one\ntwo\n");
    for file in ["../secret.rs", ".env", "words.png"] {
        project.write(file, "hidden words");
    }
    project.write("../secret.png", png(7, 0));
    project.write("drawing.svg", "<svg><script>hidden words</script></svg>");
    for (link, to) in [
        ("link.png", "../secret.png"),
        ("link.rs", "../secret.rs"),
        ("env.rs", ".env"),
    ] {
        std::os::unix::fs::symlink(to, project.root.join(link)).unwrap();
    }
    let [picture, code] =
        ["secret.png", "secret.rs"].map(|name| project.outside.join(name).display().to_string());
    let pictures = [
        "../secret.png",
        &picture,
        "link.png",
        "words.png",
        "drawing.svg",
        "src",
    ];
    let refused = [
        "../secret.rs",
        &code,
        "link.rs",
        "res://../secret.rs",
        ".env",
        "env.rs",
    ];
    let shown = [
        ("src/a.rs", 2),
        ("res://a.gd", 1),
        ("src/a.rs", 3),
        ("src/a.rs", 0),
    ];
    let entries = [
        with_pictures("pictures", &pictures),
        failed_at("refused", &refused.map(|file| (file, 1))),
        failed_at("shown", &shown),
    ];
    let page = page_of(&project, &entries, 1);
    assert_eq!(
        page.attached("s.pictures"),
        [
            "outside",
            "outside",
            "outside",
            "no_picture",
            "no_picture",
            "missing"
        ]
    );
    assert_eq!(page.marked_lines("s.refused"), [None; 6]);
    assert_eq!(
        page.marked_lines("s.shown"),
        [Some("two"), Some("in the game"), None, None]
    );
    assert!(page.pictures() == 0 && !page.text.contains("hidden words"));
}

#[test]
fn a_full_page_keeps_every_test_and_says_what_it_left_out() {
    let project = Sandbox::empty();
    let paths = ["0.png", "1.png", "2.png", "3.png", "4.png", "1.png"];
    for (index, mib) in [9, 7, 7, 7, 7].into_iter().enumerate() {
        project.write(paths[index], png(index as u32, mib << 20));
    }
    let long = "x".repeat(1_000_000);
    let mut entries =
        vec![json!({"suite": "s", "name": "passes", "status": "pass", "output": long})];
    entries.extend((0..10).map(|index| {
        let mut result = failed(&index.to_string());
        result["failures"][0]["message"] = json!(format!("headline\n{long}"));
        result["output"] = json!(long);
        result
    }));
    entries.push(with_pictures("pictures", &paths));
    let page = page_of(&project, &entries, 1);
    assert_eq!(
        page.attached("s.pictures"),
        ["too_large", "1", "2", "3", "no_room", "1"]
    );
    assert_eq!(page.entry("s.0")["output"], long);
    assert_eq!(page.entry("s.passes")["output_left_out"], true);
    assert_eq!(page.entry("s.9")["summary"], "headline");
    assert_eq!(page.entry("s.9")["findings_left_out"], 1);
    assert_eq!(
        page.data["left_out"],
        json!([
            "messages of 2 tests (past the first 8 MiB; --json has all)",
            "the output of 3 tests (past the first 8 MiB; --json has all)",
            "1 attachment (over 8 MiB)",
            "1 attachment (past the first 24 MiB of pictures)",
        ])
    );
    assert!(page.text.len() < 48 << 20);
}
