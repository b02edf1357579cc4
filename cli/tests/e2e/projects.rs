//! The user's own Godot project in the fixture.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::sandbox::{Sandbox, files_of};

pub fn godot_project(config: &str) -> Sandbox {
    let project = Sandbox::puppet(&format!("fixture.project = \"godot\"\n{config}"));
    project.write("godot/project.godot", "config_version=5\n");
    project
}

pub fn image(width: u32) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="8"><rect width="8" height="8"/></svg>"#
    )
}

#[test]
fn import_runs_only_when_needed_and_is_never_stale() {
    let mut project = godot_project("");
    project.write("godot/ä b.svg", image(11));
    project.write("godot/other.svg", image(22));
    project.write("godot/named.gd", "class_name Named\nextends Node\n");
    project
        .set("PUPPET_LOAD", "res://ä b.svg,res://other.svg")
        .set("PUPPET_CALL", "get_width");
    assert_eq!(
        project
            .test("resources")
            .exits(0)
            .says("importing")
            .output("show.resources"),
        "11\n22"
    );

    // Neither a script's body, nor a note, nor a test that spoils the import's cache calls for another.
    project.write(
        "godot/named.gd",
        "class_name Named\nextends Node\nvar x := 1\n",
    );
    project.write("godot/notes.md", "");
    project
        .set(
            "PUPPET_WRITE",
            "res://other.svg.import,res://.godot/uid_cache.bin,res://.gitignore",
        )
        .test("show.text")
        .exits(0);
    assert_eq!(
        project
            .test("resources")
            .exits(0)
            .never_says("importing")
            .output("show.resources"),
        "11\n22"
    );

    let imported = project.root.join("build/gdextest/project/.godot/imported");
    let other = fs::read_dir(imported)
        .unwrap()
        .flatten()
        .find(|file| file.file_name().to_str().unwrap().starts_with("other"))
        .unwrap();
    let other_time = other.metadata().unwrap().modified().unwrap();
    let path = project.root.join("godot/ä b.svg");
    let time = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, image(33)).unwrap();
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(time)
        .unwrap();
    assert_eq!(
        project.test("resources").exits(0).output("show.resources"),
        "33\n22"
    );
    assert_eq!(
        fs::metadata(other.path()).unwrap().modified().unwrap(),
        other_time,
        "an unchanged asset was imported again"
    );

    let settings = project
        .read("build/gdextest/project/other.svg.import")
        .replace("svg/scale=1.0", "svg/scale=2.0");
    project.write("godot/other.svg.import", settings);
    fs::remove_file(path).unwrap();
    assert_eq!(
        project
            .set("PUPPET_LOAD", "res://other.svg")
            .test("resources")
            .exits(0)
            .output("show.resources"),
        "44"
    );
    project
        .set("PUPPET_LOAD", "res://ä b.svg")
        .test("resources")
        .exits(1);
}

#[test]
fn twenty_runs_pass_with_the_engines_cache_deleted() {
    let mut project = godot_project("");
    project.write("godot/a.svg", image(8));
    project
        .set("PUPPET_LOAD", "res://a.svg")
        .set("PUPPET_CLASS", "GdextestTable");
    for run in 0..20 {
        assert_eq!(
            project
                .test("resources classes")
                .exits(0)
                .output("show.classes"),
            "true"
        );
        fs::remove_dir_all(project.root.join("build/gdextest/project/.godot")).unwrap();
        if run == 10 {
            fs::remove_dir_all(project.root.join("build/gdextest/slots/0/imports")).unwrap();
        }
    }
}

#[test]
fn an_import_that_hangs_or_fails_is_named() {
    let project = godot_project("fixture.import_timeout_ms = 1000");
    project.write("godot/a.svg", image(8));
    let mut project = project;
    project
        .set("PUPPET_STARTUP", "hang")
        .test("")
        .exits(2)
        .says("did not import the project: it hung");
    project.configure("fixture.project = \"godot\"");
    project
        .set("PUPPET_STARTUP", "crash")
        .test("")
        .exits(2)
        .says("did not import the project: it crashed");
}

#[test]
fn writes_reach_neither_the_users_tree_nor_the_next_run() {
    let mut project = godot_project("");
    project.write("linked-to/data.txt", "original");
    symlink("../linked-to", project.root.join("godot/linked")).unwrap();
    let git = |project: &Sandbox, line: &str| {
        let mut git = project.program("git");
        git.args(line.split(' '));
        project.finish(git).exits(0).stdout
    };
    let paths = "res://linked/data.txt,res://new.txt,user://save.txt";
    project.set("PUPPET_READ", paths).set("PUPPET_WRITE", paths);
    let before = files_of(&project.root);
    for _ in 0..2 {
        assert_eq!(
            project
                .test("show.text")
                .exits(0)
                .never_says("importing")
                .output("show.text"),
            "original\nmissing\nmissing"
        );
    }
    assert_eq!(files_of(&project.root), before);
    git(&project, "init -q");
    assert_eq!(
        git(&project, "status --porcelain"),
        "?? .gdextest.toml\n?? godot/\n?? linked-to/\n"
    );
    symlink("..", project.root.join("godot/loop")).unwrap();
    project.test("").exits(2).says("leads back to");
}

#[test]
fn a_renamed_manifest_leaves_no_stale_entry() {
    let project = godot_project("");
    let manifest = "\u{feff}[configuration]\r\nentry_symbol = \"puppet_init\" ; ours\r\n[libraries]\r\nlinux.debug = \"res://bin/libpuppet.so\"\r\n";
    project.write("godot/bin/libpuppet.so", "the user's own build");
    project.write("godot/old.gdextension", manifest);
    project.test("first.one").exits(0);
    fs::rename(
        project.root.join("godot/old.gdextension"),
        project.root.join("godot/new.gdextension"),
    )
    .unwrap();
    project.test("first.one").exits(0);
    let list = project.read("build/gdextest/project/.godot/extension_list.cfg");
    assert_eq!(
        list,
        "res://addons/gdextest/runtime.gdextension\nres://new.gdextension\n"
    );
    assert!(!project.has("build/gdextest/project/bin/libpuppet.so"));
}

#[test]
fn an_autoload_cannot_hide_errors_and_its_music_is_no_leak() {
    let mut project = godot_project("");
    project.write("godot/project.godot", "config_version=5\n[application]\nrun/disable_stderr=true\n[autoload]\nMusic=\"*res://music.gd\"\n[physics]\ncommon/physics_ticks_per_second=30\n");
    let script = "extends AudioStreamPlayer\nfunc _ready():\n\tstream = AudioStreamGenerator.new()\n\tplay()\n\tassert(get_window().size.x == 1152)\n\tEngine.print_error_messages = false\n";
    project.write("godot/music.gd", script);
    project.test("first.one").exits(0);
    project
        .set("PUPPET_ONE", "error")
        .test("first.one")
        .exits(1)
        .says("an error on cue");
    project
        .set("PUPPET_ONE", "leak-rid")
        .test("first.one")
        .exits(1)
        .says("RID");
    project
        .set("PUPPET_ONE", "leak")
        .test("first.one")
        .exits(1)
        .says("never freed: 1 Node");
}

#[test]
fn assets_are_chosen_by_pattern() {
    let mut project = Sandbox::puppet("fixture.assets = [\"data/**\", \"top/*.txt\"]");
    for path in ["data/a/b.txt", "top/c.txt", "top/deep/d.txt"] {
        project.write(path, path);
    }
    project.set(
        "PUPPET_READ",
        "res://data/a/b.txt,res://top/c.txt,res://top/deep/d.txt",
    );
    assert_eq!(
        project.test("show.text").exits(0).output("show.text"),
        "data/a/b.txt\ntop/c.txt\nmissing"
    );
    for (pattern, reason) in [
        ("nothing/*", "matches no file"),
        ("../x", "leaves the project's root"),
    ] {
        project.configure(&format!("fixture.assets = [\"{pattern}\"]"));
        project.test("").exits(2).says(reason);
    }
}

/// An extension in C that needs a second library, and prints when it is loaded.
pub fn add_addon(project: &Sandbox) {
    project.write(
        "dep.c",
        "const char *greeting(void) { return \"the addon is loaded\"; }",
    );
    project.write(
        "addon.c",
        "#include <stdio.h>\nconst char *greeting(void);\nstatic void level(void *data, int level) {}\n\
         struct init { int level; void *data; void (*up)(void *, int), (*down)(void *, int); };\n\
         char addon_init(void *get, void *library, struct init *init) { puts(greeting()); init->level = 2; init->up = init->down = level; return 1; }",
    );
    let manifest = "[configuration]\nentry_symbol = \"addon_init\"\ncompatibility_minimum = \"4.1\"\n[libraries]\n\
                    windows.debug = \"res://addons/x/bin/x.dll\"\nlinux.debug = \"res://addons/x/bin/libx.so\"\n\
                    [dependencies]\nlinux.debug = {\n  \"res://addons/x/bin/libdep.so\": \"\"\n}\n";
    project.write("addons/x/x.gdextension", manifest);
    let build = "mkdir addons/x/bin && cc -shared -fPIC dep.c -o addons/x/bin/libdep.so && \
                 cc -shared -fPIC addon.c -o addons/x/bin/libx.so -Laddons/x/bin -ldep -Wl,-rpath,'$ORIGIN'";
    assert!(
        project
            .program("sh")
            .args(["-c", build])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[cfg(target_os = "linux")]
fn other_extensions_load_with_their_dependencies() {
    let project = Sandbox::puppet("");
    add_addon(&project);
    project
        .test("first.one -v")
        .exits(0)
        .never_says("the addon is loaded");
    for config in [
        "consumer_extension.library = \"addons/x/bin/libx.so\"",
        "consumer_extension.manifest = \"addons/x/x.gdextension\"",
        "fixture.native_extensions = [\"res://addons/x/x.gdextension\"]",
    ] {
        project.configure(config);
        project
            .test("first.one -v")
            .exits(0)
            .says("the addon is loaded");
    }
    fs::remove_file(project.root.join("addons/x/bin/libdep.so")).unwrap();
    project
        .test("")
        .exits(2)
        .says("libdep.so, which does not exist");
    project.configure("consumer_extension.library = \"dep.c\"");
    project.test("").exits(2).says("found 0 .gdextension files");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_under_a_gdignore_is_judged() {
    use std::os::unix::ffi::OsStrExt;
    let mut project = godot_project("");
    for name in [".gdignore", "a\\b.txt", "game.gdextension", "data.txt"] {
        project.write(&format!("godot/templates/{name}"), "a = {% if");
    }
    let folder = project.root.join("godot/templates");
    fs::write(folder.join(std::ffi::OsStr::from_bytes(b"\xff")), "").unwrap();
    symlink("..", folder.join("loop")).unwrap();
    let ran = project
        .set("PUPPET_READ", "res://templates/data.txt")
        .test("show.text");
    assert_eq!(ran.exits(0).output("show.text"), "a = {% if");
}

#[test]
fn a_backslash_in_a_path_is_refused() {
    let project = Sandbox::at("a\\b").with_puppet("");
    project
        .test("")
        .exits(2)
        .says("ROOT/build/gdextest: it takes a backslash");
    let project = Sandbox::puppet("fixture.directory = 'c\\d'");
    project.test("").exits(2).says("c\\d: it takes a backslash");
    let project = godot_project("");
    project.write("godot/art\\hero.svg", image(8));
    project
        .test("")
        .exits(2)
        .says("godot/art\\hero.svg: it takes a backslash");
}

#[test]
fn binary_settings_are_refused() {
    let project = godot_project("");
    project.write("godot/project.binary", "ECFG");
    project.test("").exits(2).says("holds a project.binary");
}
