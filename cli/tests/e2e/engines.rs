//! Which engine is used, and `gdextest godot`. The downloader's faults are tested in `godot-fetch`.

use sha2::{Digest, Sha512};

use crate::sandbox::{GODOT, Sandbox, snapshot};
use crate::server::{Server, official_zip};

/// A mirror with a release that the compiled-in table lacks.
fn mirror(project: &mut Sandbox, version: &str) -> Server {
    let program = format!(
        "Godot_v{version}-stable_linux.{}",
        std::env::consts::ARCH.replace("aarch64", "arm64")
    );
    let (zip, templates) = (
        official_zip(&program),
        official_zip("templates/version.txt"),
    );
    let names = [
        format!("{program}.zip"),
        format!("Godot_v{version}-stable_export_templates.tpz"),
    ];
    let sums: String = names
        .iter()
        .zip([&zip, &templates])
        .map(|(name, bytes)| format!("{}  {name}\n", hex::encode(Sha512::digest(bytes))))
        .collect();
    let files = names
        .into_iter()
        .zip([zip, templates])
        .chain([("SHA512-SUMS.txt".to_owned(), sums.into_bytes())]);
    let server = Server::start(
        files
            .map(|(name, bytes)| (format!("/{version}-stable/{name}"), bytes))
            .collect(),
    );
    project.set("GDEXTEST_MIRROR", &server.url);
    server
}

#[test]
#[cfg(target_os = "linux")]
fn pin_fetch_list_path_verify_run_and_prune() {
    let mut project = Sandbox::puppet("# a comment");
    let server = mirror(&mut project, "4.9.9");
    project.run("godot fetch").exits(2).says("pins no engine");
    project.run("godot pin 4.4").exits(2).says("4.5");
    project.run("godot pin 4.9.9 --offline").exits(2);
    project.run("godot pin 4.9.9").exits(0);
    assert_eq!(server.take_requests(), ["/4.9.9-stable/SHA512-SUMS.txt"]);
    assert!(
        project.read(".gdextest.toml").contains("# a comment")
            && !project.read("gdextest.lock").contains(&server.url)
    );
    project
        .run("test --no-build --offline")
        .exits(2)
        .says("offline");
    assert!(server.take_requests().is_empty());

    project.run("godot fetch --templates").exits(0);
    assert_eq!(server.take_requests().len(), 2);
    project
        .run("test first.one --no-build --locked --offline")
        .exits(0)
        .says("pinned by its checksum");
    project
        .run("godot run -- --version")
        .exits(0)
        .says(".stable.");
    assert_eq!(project.run("godot list").exits(0).stdout.lines().count(), 2);
    project
        .run("godot verify")
        .exits(0)
        .says("verified Godot_v4.9.9");
    assert!(server.take_requests().is_empty());

    let path = project
        .run("godot path")
        .exits(0)
        .stdout
        .trim()
        .replace("OUTSIDE", "..");
    project.write(&path, "damaged");
    project.run("godot verify").exits(2);
    project
        .run("test first.one --no-build")
        .exits(0)
        .says("downloading");
    assert_eq!(project.run("godot prune").exits(0).stdout, "");
    project.run("godot pin 4.5").exits(0);
    project
        .run("godot prune")
        .exits(0)
        .says("removed Godot_v4.9.9");
    assert_eq!(project.run("godot list").exits(0).stdout, "");
    snapshot(
        "known_releases",
        &project.run("godot list --known").exits(0).stdout,
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_wrong_hash_installs_nothing_and_says_how_to_pin_again() {
    let mut project = Sandbox::puppet("engine.version = \"4.5\"");
    let _server = mirror(&mut project, "4.5");
    project
        .run("test --no-build")
        .exits(2)
        .says("gdextest godot pin 4.5 --refresh");
    assert_eq!(project.run("godot list").exits(0).stdout, "");
    project.run("godot pin 4.5 --refresh").exits(0);
    project.run("test first.one --no-build").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn another_release_can_be_tried_without_touching_the_lock() {
    let mut project = Sandbox::puppet("");
    let _server = mirror(&mut project, "4.9.8");
    project.run("godot pin 4.5").exits(0);
    let lock = project.read("gdextest.lock");
    project
        .run("test first.one --no-build --locked --godot-version 4.9.8")
        .exits(0)
        .says("Godot_v4.9.8");
    assert_eq!(project.read("gdextest.lock"), lock);
}

#[test]
fn locked_refuses_whatever_the_lock_does_not_decide() {
    let project = Sandbox::puppet("engine.version = \"4.5\"");
    let locked = |arguments: &str| {
        project
            .run(&format!("test --no-build --locked {arguments}"))
            .exits(2)
    };
    locked("").says("there is no gdextest.lock");
    project.run("godot pin").exits(0);
    locked(&format!("--godot '{}'", *GODOT)).says("is not pinned");
    project.edit(
        "gdextest.lock",
        concat!("gdextest = \"", env!("CARGO_PKG_VERSION")),
        "gdextest = \"0.0.1",
    );
    locked("").says("written by gdextest 0.0.1");
    project.run("godot pin").exits(0);
    locked("").never_says("--locked");
    project.edit(".gdextest.toml", "4.5", "4.6");
    locked("").says("not for the engine that the config names");
}

#[test]
fn the_flag_beats_the_config_and_godot_counts_only_without_a_pin() {
    let mut project = Sandbox::empty().with_build_of("puppet");
    project
        .set("GODOT", &GODOT)
        .run("test first.one --no-build")
        .exits(0)
        .says("unpinned")
        .says("wrote .gdextest.toml");
    assert!(!project.has("gdextest.lock") && !project.read(".gdextest.toml").contains("version"));
    project.configure("engine.version = \"4.5\"");
    project
        .run("test first.one --no-build --offline")
        .exits(2)
        .says("wrote gdextest.lock");
    project.configure(&format!("engine.version = \"4.5\"\ngodot = {:?}", *GODOT));
    project
        .run("test first.one --no-build")
        .exits(0)
        .says("unpinned");
    project.configure("godot = \"absent\"");
    project.test("first.one").exits(0);
    assert_eq!(project.run("godot list").exits(0).stdout, "");
}

#[test]
fn a_first_test_writes_the_config_and_the_lock() {
    let project = Sandbox::empty().with_build_of("puppet");
    project.run("test --no-build --offline").exits(2);
    assert!(
        project
            .read(".gdextest.toml")
            .contains("version = \"4.5.2\"")
            && project.read("gdextest.lock").contains("4.5.2-stable")
    );
}

#[test]
fn auto_searches_the_project_its_ancestors_and_the_home_folder() {
    let mut project = Sandbox::puppet("");
    let home = project.outside.join("home").display().to_string();
    project
        .set("HOME", &home)
        .set("GODOT", "absent")
        .run("godot path --godot auto")
        .exits(2)
        .says("found no Godot");
    project.script("../Godot_v4.6-stable_linux.x86_64", "");
    project.script("../home/Downloads/Godot_v4.5-stable_linux.x86_64", "");
    project.write("Godot_v4.5.1-stable_linux.x86_64.zip", "");
    project
        .run("godot path --godot auto")
        .exits(0)
        .says("home/Downloads/Godot_v4.5-stable");
}
