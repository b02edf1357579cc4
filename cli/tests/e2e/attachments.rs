//! Attachments and the renderer in the console, the JSON and JUnit.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub fn results(entries: &[Value]) -> String {
    let totals = json!({"pass": 0, "fail": 0, "skip": 0, "crashed": 0});
    json!({"totals": totals, "results": entries}).to_string()
}

pub fn failed(name: &str) -> Value {
    json!({"suite": "s", "name": name, "status": "fail", "failures": [{"message": "no"}]})
}

pub fn attachment(role: &str, path: &str) -> Value {
    json!({"name": "menu", "role": role, "path": path, "content_type": "image/png"})
}

/// The values of the properties, and the output.
fn junit_case(project: &Sandbox, name: &str) -> (Vec<String>, String) {
    let text = project.read("r.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let named = |node: &roxmltree::Node, name| node.attribute("name") == Some(name);
    let case = xml.descendants().find(|it| named(it, name)).unwrap();
    let properties = case.descendants().filter(|it| named(it, "attachment"));
    let values = properties.map(|it| it.attribute("value").unwrap().to_owned());
    let output = case.children().find(|it| it.has_tag_name("system-out"));
    (values.collect(), output.unwrap().text().unwrap().to_owned())
}

#[test]
fn every_report_names_the_attachments() {
    let mut project = Sandbox::empty();
    project.set("CI_PROJECT_DIR", "").set("WORKSPACE", "");
    let mut mismatch = failed("a");
    mismatch["output"] = json!("no line end");
    mismatch["attachments"] = json!([
        attachment("expected", "e&.png"),
        attachment("actual", "a]].png")
    ]);
    let passed = json!({"suite": "s", "name": "b", "status": "pass", "attachments": [attachment("other", "b.png")]});
    project.write("r.json", results(&[mismatch.clone(), passed]));
    let line = "report r.json --console --json all.json --junit r.xml";
    (project.run(line).exits(1))
        .says("    no\n    attached menu (expected): e&.png\n    attached menu (actual): a]].png\n")
        .never_says("b.png");
    let merged: Value = serde_json::from_str(&project.read("all.json")).unwrap();
    assert_eq!(merged["results"][0]["attachments"], mismatch["attachments"]);
    let (properties, output) = junit_case(&project, "a");
    assert_eq!(properties, ["e&.png", "a]].png"]);
    assert_eq!(output, "no line end\n[[ATTACHMENT|e&.png]]\n");
    assert_eq!(junit_case(&project, "b").1, "[[ATTACHMENT|b.png]]\n");

    let checkout = project.outside.display().to_string();
    project.set("CI_PROJECT_DIR", &checkout).run(line).exits(1);
    let folder = project.root.file_name().unwrap().display();
    assert_eq!(junit_case(&project, "b").0, [format!("{folder}/b.png")]);
}

#[test]
fn a_merge_keeps_the_renderer_of_any_shard() {
    let project = Sandbox::puppet("");
    for index in 0..2 {
        let line = format!("test --tag basic --shard {index}/2 --json {index}.json");
        project.with_engine(&line).exits(0);
    }
    for (file, renderer, merged) in [("1.json", "b", "b"), ("0.json", "a", "a; b")] {
        let with_renderer = format!(r#""renderer":"{renderer}","complete""#);
        project.edit(file, r#""complete""#, &with_renderer);
        let ran = project.run("report 0.json 1.json").exits(0);
        ran.says(&format!(r#""renderer": "{merged}""#));
    }
}
