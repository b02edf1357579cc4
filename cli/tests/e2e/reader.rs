//! Our reader of Godot's files against the engine's own, on files generated from a fixed seed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gdextest_fixture::Settings;
use gdextest_fixture::godot_file::{GodotFile, strings};
use serde_json::{Value, json};

use crate::sandbox::{GODOT, Sandbox};

const FILES: usize = 3000;
const SETTINGS: usize = 600;

// Each list is parted by `|`.
const GAPS: &str = "\n|\n|\n\n|\r\n|\r| |\t|| ; a \"note [x] = 1\n|;\r k=1\n|\n# stray\n";
const SECTIONS: &str = "[a]|[b]|[ a ]|[]|[a.b/c]|[a\\]b]|[a=1]|[a;b]";
const KEYS: &str = "k|l|k|a/b.pc|two words|\"k\"|\"key_=\"|\"[s]\"|\"a;b\"|\"q\\\"\\\\\"|\"é \\u0041\"|x\"k\"|\"k\"x|k[0]|\"\"";
const VALUES: &str = "1|-7|30.0|3e1|1.5E-3|2.|true|false|null|nil|inf|-inf|#ff00ff|\"\"|\"a\\nb\\t\\q\"|\"x\ny;=\"|\"\\U000041é\\\\\"|\
    &\"name\"|@\"old\"|[]|[1, \"]\", [2]]|[ ; \"]\n\"a\"]|{\"k\": \"}\",\n\"l\": [\"(\"]}|Vector2(1, 2)|Vector2 \n(1, 2)|\
    PackedStringArray(\"a\", \"b)\")|Array[int]([1])|Dictionary[String, int]({\"a\": 1})";
const NUMBERS: &str = "0|0.0|1|30|30.0|30.9|3e1|-2|\"45\"|\"4.5\"|\"\"|true|false|null";
const TAGS: &str = "||||.pc|.editor|.debug|.release|.mobile|.linux|.linuxbsd|.macos|.windows|.x86_64|.x86|.arm64|.arm|.64|.32|.universal|\
    .editor_hint|.editor_runtime|.template|.single|.double|.threads|.nothreads|.movie|.own|.late|.PC";

/// It answers with how it reads each file, what our raw values mean to it, and each setting.
const SCRIPT: &str = r#"extends SceneTree

func strings(value) -> Array:
	var found := []
	if value is String or value is StringName:
		found.append(str(value))
	elif value is Dictionary:
		for key in value:
			found += strings(key) + strings(value[key])
	elif value is Array or value is PackedStringArray:
		for item in value:
			found += strings(item)
	return found

func _init():
	var answer := {files = [], meanings = {}, settings = []}
	var question = JSON.parse_string(FileAccess.get_file_as_string("res://question.json"))
	for number in int(question.files):
		var file := ConfigFile.new()
		var sections = null
		if file.load("res://files/%d.cfg" % number) == OK:
			sections = {}
			for section in file.get_sections():
				sections[section] = []
				for key in file.get_section_keys(section):
					var value = file.get_value(section, key)
					sections[section].append([key, var_to_str(value), strings(value)])
		answer.files.append(sections)
	for raw in question.values:
		answer.meanings[raw] = var_to_str(str_to_var(raw + " "))
	for number in int(question.settings):
		var value = ProjectSettings.get_setting_with_override("s/n%d" % number)
		answer.settings.append(null if value == null else [type_convert(value, TYPE_INT), type_convert(value, TYPE_BOOL)])
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()
"#;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn pick(&mut self, list: &'static str) -> &'static str {
        let items: Vec<&str> = list.split('|').collect();
        items[self.below(items.len())]
    }

    /// One in four loses a character of its syntax.
    fn file(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..self.below(8) {
            let parts: &[&str] = match self.below(4) {
                0 => &[SECTIONS, GAPS],
                _ => &[KEYS, "=|=| = |\n=|=\n|= ;\n", VALUES, GAPS],
            };
            text.extend(parts.iter().map(|list| self.pick(list)));
        }
        let marks: Vec<_> = text
            .match_indices(['=', '[', ']', ';', '(', '}', '\n'])
            .collect();
        if !marks.is_empty() && self.below(4) == 0 {
            let place = marks[self.below(marks.len())].0;
            text.remove(place);
        }
        text
    }

    fn settings(&mut self) -> String {
        let mut text = "[s]\n".to_owned();
        for _ in 0..2 * SETTINGS {
            let name = format!(
                "n{}{}{}",
                self.below(SETTINGS),
                self.pick(TAGS),
                self.pick(TAGS)
            );
            text += &format!("{name}={}\n", self.pick(NUMBERS));
        }
        text
    }
}

fn sections(file: &GodotFile, meanings: &Value) -> Value {
    let mut sections = BTreeMap::<&str, Vec<Value>>::new();
    let names: BTreeSet<&str> = file.entries.iter().map(|entry| &*entry.section).collect();
    for entry in names.into_iter().flat_map(|name| file.section(name)) {
        let row = json!([entry.key, meanings[&entry.value], strings(&entry.value)]);
        sections.entry(&entry.section).or_default().push(row);
    }
    json!(sections)
}

#[test]
fn files_and_settings_mean_what_they_mean_to_the_engine() {
    let (project, mut random) = (Sandbox::empty(), Random(1));
    let named = "application/config/project_settings_override=\"res://named.cfg\"";
    for (path, start) in [
        (
            "project.godot",
            "config_version=5 _custom_features=\"own,x\"",
        ),
        ("override.cfg", named),
        ("named.cfg", "_custom_features=\"late\""),
    ] {
        project.write(path, format!("{start}\n{}", random.settings()));
    }
    let texts: Vec<String> = (0..FILES).map(|_| random.file()).collect();
    let mut ours = Vec::new();
    for (number, text) in texts.iter().enumerate() {
        project.write(&format!("files/{number}.cfg"), text);
        ours.push(GodotFile::parse(text, Path::new("f")).ok());
    }
    let entries = ours.iter().flatten().flat_map(|file| &file.entries);
    let values: BTreeSet<&String> = entries.map(|entry| &entry.value).collect();
    let question = json!({"files": FILES, "settings": SETTINGS, "values": values});
    project.write("question.json", question.to_string());
    project.write("ask.gd", SCRIPT);
    let mut godot = project.program(&GODOT);
    godot.env("HOME", &project.outside);
    godot.args([
        "--headless",
        "--path",
        ".",
        "--script",
        "res://ask.gd",
        "--quit-after",
        "2",
    ]);
    assert!(godot.output().unwrap().status.success());
    let answer: Value = serde_json::from_str(&project.read("answer.json")).unwrap();

    let (mut accepted, mut refused) = (0, 0);
    for (number, (text, file)) in texts.iter().zip(&ours).enumerate() {
        match (&answer["files"][number], file) {
            (Value::Null, None) => refused += 1,
            // What is inside a value's brackets is for the engine to judge.
            (Value::Null, Some(_)) => {}
            (theirs, file) => {
                let file = file
                    .as_ref()
                    .map(|file| sections(file, &answer["meanings"]));
                assert_eq!(file.as_ref(), Some(theirs), "{text:?}");
                accepted += 1;
            }
        }
    }
    assert!(
        accepted > FILES / 2 && refused > FILES / 100,
        "{accepted}, {refused}"
    );
    let settings = Settings::read(&project.root).unwrap();
    for number in 0..SETTINGS {
        let name = format!("s/n{number}");
        let ours = settings.integer(&name).zip(settings.is_on(&name));
        assert_eq!(json!(ours), answer["settings"][number], "{name}");
    }
}
