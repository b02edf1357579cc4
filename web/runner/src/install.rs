//! Puts the addon into a project, and moves one over from gd-playwright's addon.

use std::path::{Path, PathBuf};

use gdextest_fixture::godot_file::{quote, strings};
use gdextest_fixture::owned;
use gdextest_runner::files::{relative, slashes, write_atomically};
use gdextest_runner::{Project, Ui};
use include_dir::{Dir, File, include_dir};
use walkdir::WalkDir;

use crate::error::Result;
use crate::game::{PROJECT_FILE, game_folder};
use crate::project_file;

static ADDON: Dir = include_dir!("$CARGO_MANIFEST_DIR/../addon");
const FOLDER: &str = "addons/gdextest_web";
const ORIGINAL: &str = "addons/@aviorstudio_gd-playwright";
const AUTOLOAD: &str = "PlaywrightService";
/// The text files that can name a script by its path. Binary scenes find theirs by uid.
const REFERRING: [&str; 7] = ["gd", "cs", "tscn", "tres", "godot", "cfg", "import"];

fn files_of(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder
        .files()
        .chain(folder.dirs().flat_map(files_of))
        .collect()
}

pub fn install(project: &Project, ui: &mut dyn Ui) -> Result<()> {
    let game = game_folder(project)?;
    let settings = game.join(PROJECT_FILE);
    // Whatever can be refused is refused before the first write.
    project_file::parse(&fs_err::read_to_string(&settings)?, &settings)?;
    let referrers = referrers(project, &game)?;

    copy_addon(&game, ui)?;
    for (path, text) in referrers {
        write_atomically(&path, text.replace(ORIGINAL, FOLDER).as_bytes())?;
        ui.note(&format!(
            "pointed {} at {FOLDER}",
            slashes(&relative(&path, &game))
        ));
    }
    // Last, so that a run that was cut short can be repeated. Both addons declare the same classes.
    if game.join(ORIGINAL).exists() {
        // The editor would look for the autoload at the path in these, before it writes them anew.
        for cache in ["uid_cache.bin", "global_script_class_cache.cfg"] {
            owned::remove(&game.join(".godot").join(cache))?;
        }
        let backup = free_backup(&game, ORIGINAL);
        fs_err::rename(game.join(ORIGINAL), &backup)?;
        ui.note(&format!(
            "moved {ORIGINAL} to {}, which Godot ignores",
            slashes(&relative(&backup, &game))
        ));
    }
    enable(&settings)?;
    ui.note(&format!(
        "installed {FOLDER}; the editor picks it up when it next opens the project"
    ));
    Ok(())
}

/// A hidden folder beside `folder`.
fn free_backup(game: &Path, folder: &str) -> PathBuf {
    let stem = folder.replace("addons/", "addons/.");
    let mut names = (1..).map(|number| game.join(format!("{stem}.{number}.bak")));
    names
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default()
}

fn referrers(project: &Project, game: &Path) -> Result<Vec<(PathBuf, String)>> {
    let (skipped, mut found) = (project.skipped(), Vec::new());
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !skipped.holds(entry) && entry.path() != game.join(ORIGINAL)
    };
    for entry in WalkDir::new(game)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let path = entry.map_err(std::io::Error::from)?.into_path();
        if path.is_file()
            && path
                .extension()
                .is_some_and(|extension| REFERRING.iter().any(|known| extension == *known))
        {
            let text = String::from_utf8(fs_err::read(&path)?).ok();
            found.extend(
                text.filter(|text| text.contains(ORIGINAL))
                    .map(|text| (path, text)),
            );
        }
    }
    Ok(found)
}

fn copy_addon(game: &Path, ui: &mut dyn Ui) -> Result<()> {
    let backup = free_backup(game, FOLDER);
    for file in files_of(&ADDON) {
        let target = game.join(FOLDER).join(file.path());
        let is_uid = file
            .path()
            .extension()
            .is_some_and(|extension| extension == "uid");
        // The project's scenes refer to the uids that it has, which need not be the ones that we ship.
        let inherited = std::fs::read(game.join(ORIGINAL).join(file.path()))
            .ok()
            .filter(|_| is_uid);
        let wanted = inherited.as_deref().unwrap_or(file.contents());
        if target.exists() {
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
            if text(&fs_err::read(&target)?) == text(wanted) || (is_uid && inherited.is_none()) {
                continue;
            }
            write_atomically(&backup.join(file.path()), &fs_err::read(&target)?)?;
        }
        write_atomically(&target, wanted)?;
    }
    if backup.exists() {
        ui.note(&format!(
            "kept the files that were replaced in {}",
            slashes(&relative(&backup, game))
        ));
    }
    Ok(())
}

/// An autoload that already has the name stays: it may be the user's own wrapper.
fn enable(path: &Path) -> Result<()> {
    let before = fs_err::read_to_string(path)?;
    let (settings, mut text) = (project_file::parse(&before, path)?, before.clone());
    if settings.value("autoload", AUTOLOAD).is_none() {
        text = project_file::set(
            &text,
            path,
            "autoload",
            AUTOLOAD,
            &quote(&format!("*res://{FOLDER}/autoload.gd")),
        )?;
    }
    let mut plugins = strings(
        settings
            .value("editor_plugins", "enabled")
            .unwrap_or_default(),
    );
    let plugin = format!("res://{FOLDER}/plugin.cfg");
    if !plugins.contains(&plugin) {
        plugins.push(plugin);
        let list: Vec<String> = plugins.iter().map(|plugin| quote(plugin)).collect();
        text = project_file::set(
            &text,
            path,
            "editor_plugins",
            "enabled",
            &format!("PackedStringArray({})", list.join(", ")),
        )?;
    }
    if text != before {
        write_atomically(path, text.as_bytes())?;
    }
    Ok(())
}
