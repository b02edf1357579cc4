//! Exports a copy of the project, unless the last export was made from the same inputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use gdextest_fixture::export::{self as copy, Preset};
use gdextest_fixture::{FixtureDir, Stamp, out_folder, owned};
use gdextest_protocol::text::tail;
use gdextest_runner::engine::{self, Choice, Engine, EngineOptions, Environment, requirement};
use gdextest_runner::files::{read_note, write_note};
use gdextest_runner::library::Library;
use gdextest_runner::pipeline::{import, importers};
use gdextest_runner::project::Slot;
use gdextest_runner::{Project, Ui};
use gdextest_supervisor::run_to_end;
use gdextest_verdict::Ending;
use godot_fetch::Fetcher;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::game::game_folder;
use crate::results::plain;

pub const PAGE: &str = "index.html";
const PARTS: [&str; 4] = [PAGE, "index.js", "index.wasm", "index.pck"];

/// What the flags say. Each beats the config.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    pub engine: EngineOptions,
    pub preset: Option<String>,
    pub template: Option<PathBuf>,
    pub release: Option<bool>,
}

/// No other run changes the folder while this lives.
pub struct Export {
    pub folder: PathBuf,
    pub(crate) engine: Engine,
    pub(crate) digest: String,
    _slot: Slot,
}

/// What an export was made from, and its files as they were then.
#[derive(PartialEq, Serialize, Deserialize)]
struct Receipt {
    inputs: [String; 5],
    engine: Stamp,
    files: BTreeMap<String, Stamp>,
}

fn stamps(folder: &Path) -> Result<BTreeMap<String, Stamp>> {
    let mut stamps = BTreeMap::new();
    for entry in folder.read_dir().into_iter().flatten() {
        let entry = entry?;
        stamps.insert(
            entry.file_name().to_string_lossy().into_owned(),
            Stamp::of(&entry.path())?,
        );
    }
    Ok(stamps)
}

fn choose_preset(game: &Path, wanted: Option<&String>) -> Result<Preset> {
    let presets = Preset::all(game)?;
    let chosen = match (wanted, &presets[..]) {
        (None, [only]) => Some(only),
        _ => presets.iter().find(|preset| Some(&preset.name) == wanted),
    };
    let found = || presets.iter().map(|preset| preset.name.clone()).collect();
    chosen.cloned().ok_or_else(|| Error::WhichPreset {
        wanted: wanted.cloned(),
        found: found(),
    })
}

pub fn export(project: &Project, options: &ExportOptions, ui: &mut dyn Ui) -> Result<Export> {
    let (config, game) = (&project.config.web, game_folder(project)?);
    let preset = choose_preset(&game, options.preset.as_ref().or(config.preset.as_ref()))?;
    let mode = if options.release.unwrap_or(config.release) {
        "release"
    } else {
        "debug"
    };
    let needed = requirement::for_game(project, Some(game.clone()), &Library::default())?;
    let choice = engine::choose(project, &options.engine, Some(&needed), ui)?;
    let engine = choice.obtain(project, &needed, options.engine.offline, ui)?;
    let custom = (options.template.clone())
        .or_else(|| Some(project.path(config.template.as_ref()?)))
        .or_else(|| preset.own_template(&game, mode));
    let template = match (custom, &choice) {
        (Some(template), _) => std::path::absolute(template)?,
        (None, Choice::Pinned(lock)) => Fetcher::from_env(options.engine.offline)?
            .templates(lock, ui)?
            .join(preset.official_template(mode)),
        (None, Choice::Unpinned(_)) => return Err(Error::NoTemplates),
    };
    if !template.is_file() {
        return Err(Error::NoTemplate(template));
    }

    let slot = project.take_slot(project.fixture_dir(&project.config.fixture))?;
    let work = slot.store.join("web");
    let (folder, note, version) = (
        work.join("export"),
        work.join("export.json"),
        engine.version.to_string(),
    );
    let fixture = copy::plan(&game, &project.skipped(), &preset, &template)?;
    let mut fixture_dir = FixtureDir::open(&work.join("project"), &work.join("store"))?;
    let synced = fixture_dir.sync(&fixture, &version)?;
    let receipt = || -> Result<Receipt> {
        let inputs = [
            &synced.digest,
            &synced.code_key,
            &version,
            &preset.name,
            mode,
        ]
        .map(str::to_owned);
        Ok(Receipt {
            inputs,
            engine: Stamp::of(&engine.executable)?,
            files: stamps(&folder)?,
        })
    };
    if read_note(&note) == Some(receipt()?) {
        ui.note("the export is up to date");
    } else {
        ui.note(&format!(
            "exporting the preset `{}` for {mode}",
            preset.name
        ));
        [&note, &folder, &work.join("scratch")]
            .into_iter()
            .try_for_each(|path| owned::remove(path))?;
        let environment = Environment {
            blender: engine::blender::find(project, &fixture)?,
            ..Environment::new(&work.join("scratch"), &project.config.test.pass_env)
        };
        let limit = Duration::from_millis(project.config.fixture.import_timeout_ms);
        importers::find(
            &engine.executable,
            &mut fixture_dir,
            &fixture,
            &environment,
            limit,
        )?;
        if fixture_dir.sync(&fixture, &version)?.needs_import {
            import::run(
                &engine.executable,
                &mut fixture_dir,
                &fixture,
                &environment,
                limit,
                ui,
            )?;
            fixture_dir.sync(&fixture, &version)?;
        }
        fs_err::create_dir_all(&folder)?;
        let mut command = Command::new(&engine.executable);
        command.args([
            "--headless",
            "--disable-crash-handler",
            "--path",
            ".",
            &format!("--export-{mode}"),
            &preset.name,
        ]);
        command
            .arg(folder.join(PAGE))
            .current_dir(fixture_dir.folder());
        let _home = environment.apply(&mut command)?;
        let (ending, output) = run_to_end(command, limit)?;
        check(ending, &output.text, &folder)?;
        write_note(&note, &receipt()?)?;
    }
    Ok(Export {
        folder,
        engine,
        digest: synced.digest,
        _slot: slot,
    })
}

/// The engine exits with 0 after packing a script that does not compile.
fn check(ending: Ending, output: &str, folder: &Path) -> Result<()> {
    let reason = if ending != Ending::Exited(0) {
        ending.to_string()
    } else if let Some(part) = PARTS.iter().find(|part| !folder.join(part).is_file()) {
        format!("wrote no {part}")
    } else if output.contains("SCRIPT ERROR") {
        "found errors in scripts".to_owned()
    } else {
        return Ok(());
    };
    let from_first_error = output
        .find("SCRIPT ERROR")
        .or_else(|| output.find("ERROR"))
        .map_or(output, |start| &output[start..]);
    let is_progress = |line: &&str| line.starts_with("[ ") || line.contains("% ]");
    let lines: Vec<&str> = from_first_error
        .lines()
        .filter(|line| !is_progress(line))
        .take(20)
        .collect();
    Err(Error::Export {
        reason,
        output: tail(&plain(&lines.join("\n"))),
    })
}

impl Export {
    pub fn copy_to(&self, out: &Path) -> Result<()> {
        let (old, new) = (stamps(out)?, stamps(&self.folder)?);
        let paths = new.keys().map(String::as_str).chain([".gdignore"]);
        Ok(out_folder::replace(out, "web export", paths, || {
            for name in old.keys().filter(|name| *name != owned::MARKER) {
                owned::remove(&out.join(name))?;
            }
            // Or the editor would import the icons of an export that lies inside its project.
            fs_err::write(out.join(".gdignore"), "")?;
            for name in new.keys() {
                fs_err::copy(self.folder.join(name), out.join(name))?;
            }
            Ok(())
        })?)
    }
}
