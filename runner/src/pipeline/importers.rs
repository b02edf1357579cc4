//! Asks the engine whether the fixture's libraries take part in the import.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use gdextest_fixture::{Classes, Fixture, FixtureDir, owned};
use gdextest_supervisor::run_to_end;

use super::error::Result;
use crate::engine::Environment;
use crate::files::read_note;

const SCRIPT_FILE: &str = ".godot/gdextest_classes.gd";
const ANSWER_FILE: &str = ".godot/gdextest_classes.json";

/// As the main loop it keeps the editor and the autoloads from starting, so it costs only the
/// engine's start. It raises no warning, since a project can make those errors.
const SCRIPT: &str = r#"@tool
extends MainLoop

func _initialize() -> void:
	var classes: Dictionary = {}
	for name: String in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(name) in [ClassDB.API_EXTENSION, ClassDB.API_EDITOR_EXTENSION]:
			var ancestors: Array = []
			var parent: String = ClassDB.get_parent_class(name)
			while parent != "":
				ancestors.append(parent)
				parent = ClassDB.get_parent_class(parent)
			classes[name] = ancestors
	var file: FileAccess = FileAccess.open("res://ANSWER_FILE", FileAccess.WRITE)
	var _stored: bool = file.store_string(JSON.stringify(classes))
	file.close()

func _process(_delta: float) -> bool:
	return true
"#;

/// Does nothing unless a library has changed. Says whether the folder needs another sync.
pub fn find(
    engine: &Path,
    fixture_dir: &mut FixtureDir,
    fixture: &Fixture,
    environment: &Environment,
    limit: Duration,
) -> Result<bool> {
    if !fixture_dir.importers_are_in_doubt() {
        return Ok(false);
    }
    let mut classes = Some(Classes::new());
    if fixture_dir.may_have_importers(fixture)? {
        let ask =
            |as_editor| list_classes(engine, fixture_dir.folder(), environment, limit, as_editor);
        classes = ask(true)?;
        if classes.is_none() && ask(false)?.is_none() {
            // The libraries do not start at all, which the run reports better than an import would.
            return Ok(false);
        }
    }
    Ok(fixture_dir.note_importers(fixture, classes.as_ref())?)
}

fn list_classes(
    engine: &Path,
    folder: &Path,
    environment: &Environment,
    limit: Duration,
    as_editor: bool,
) -> Result<Option<Classes>> {
    let (script, answer) = (folder.join(SCRIPT_FILE), folder.join(ANSWER_FILE));
    fs_err::create_dir_all(folder.join(".godot"))?;
    fs_err::write(&script, SCRIPT.replace("ANSWER_FILE", ANSWER_FILE))?;
    let mut command = Command::new(engine);
    command
        .args(["--headless", "--disable-crash-handler", "--path", "."])
        // A library may register its importers only when it finds itself in the editor.
        .args(as_editor.then_some("--editor"))
        .args(["--script", &format!("res://{SCRIPT_FILE}")])
        .current_dir(folder);
    let _home = environment.apply(&mut command)?;
    run_to_end(command, limit)?;
    let classes = read_note(&answer);
    owned::remove(&script)?;
    owned::remove(&answer)?;
    Ok(classes)
}
