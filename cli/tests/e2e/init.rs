//! `gdextest init`.

use crate::sandbox::{REPOSITORY, Sandbox, files_of, snapshot};

fn new_crate(name: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.add_crate(".", name);
    project
}

fn pinned(project: &Sandbox) -> String {
    project.run("init --force").exits(0);
    project
        .read(".gdextest.toml")
        .split('"')
        .find(|piece| piece.starts_with("4."))
        .unwrap()
        .to_owned()
}

#[test]
fn it_keeps_the_users_formatting_and_changes_nothing_the_second_time() {
    let project = new_crate("formatted");
    let manifest = format!(
        "\u{feff}# mine\r\n{}",
        project
            .read("Cargo.toml")
            .replace(" = ", "   =  ")
            .replace('\n', "\r\n")
    );
    project.write("Cargo.toml", &manifest);
    snapshot("init", &project.run("init").exits(0).stderr);
    let added = [
        "gdextest = { path = \"extern/gdextest\", optional = true }\r\n",
        "\r\n[features]\r\ngdextest = [\"dep:gdextest\"]\r\n",
    ];
    assert_eq!(
        added
            .iter()
            .fold(project.read("Cargo.toml"), |text, added| text
                .replacen(added, "", 1)),
        manifest
    );
    project.run("doctor").exits(0);
    let before = files_of(&project.root);
    project.run("init").exits(0).never_says("wrote");
    assert!(files_of(&project.root) == before);
}

#[test]
fn it_upgrades_our_files_and_keeps_the_users() {
    use sha2::{Digest, Sha256};
    let project = new_crate("upgraded");
    project.run("init").exits(0);
    let current = project.read("extern/gdextest/src/wait.rs");
    let older = format!(
        "{0}  src/wait.rs\n{0}  src/gone.rs\n{0}  ../../src/victim.rs\n",
        hex::encode(Sha256::digest("old"))
    );
    project.write("extern/gdextest/SHA256SUMS", older);
    [
        "extern/gdextest/src/wait.rs",
        "extern/gdextest/src/gone.rs",
        "src/victim.rs",
    ]
    .iter()
    .for_each(|path| project.write(path, "old"));
    project.write("extern/gdextest/src/near.rs", "edited");
    project.write("src/engine_tests.rs", "// #[gdextest::test] mine");
    project
        .run("doctor")
        .exits(2)
        .says("run `gdextest init` to upgrade");

    project.run("init").exits(0).says("kept your edits");
    assert_eq!(project.read("extern/gdextest/src/wait.rs"), current);
    assert!(!project.has("extern/gdextest/src/gone.rs") && project.has("src/victim.rs"));
    assert_eq!(project.read("extern/gdextest/src/near.rs"), "edited");
    project.run("init --force").exits(0);
    assert_eq!(project.read("extern/gdextest/src/near.rs.bak"), "edited");
    assert!(
        project.read("src/engine_tests.rs").contains("mine") && project.has(".gdextest.toml.bak")
    );
}

#[test]
fn a_workspace_gets_one_sdk_that_is_no_member() {
    let project = Sandbox::empty();
    project.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n\n[workspace.dependencies]\nengine = { package = \"godot\", version = \"0.5.5\" }\n");
    for name in ["one", "two"] {
        project.add_crate(&format!("crates/{name}"), name);
        project.edit(
            &format!("crates/{name}/Cargo.toml"),
            "godot = { version = \"0.5\"",
            "engine = { workspace = true",
        );
    }
    project.edit(
        "crates/two/Cargo.toml",
        "[lib]",
        "[features]\nextra = []\n\n[lib]",
    );
    project
        .run("init")
        .exits(2)
        .says("several packages build a cdylib: one, two")
        .says("--package");
    assert!(!project.has("extern"));
    project.run("--project-root crates/one init").exits(0);
    project.run("init --package two --features extra").exits(0);
    assert!(
        project
            .read(".gdextest.toml")
            .contains("package = \"two\"\nfeatures = [\"extra\"]")
    );
    assert!(
        project
            .read("extern/gdextest/Cargo.toml")
            .contains("godot = { version = \"0.5.5\", default-features = false }")
    );
    assert!(!project.has("crates/one/extern"));
    let mut cargo = project.program("cargo");
    cargo.args(["tree", "--workspace", "--depth=0", "--all-features"]);
    project
        .finish(cargo)
        .exits(0)
        .says("one v0.1.0")
        .never_says("gdextest");
}

#[test]
fn the_sdk_names_the_users_own_godot_package() {
    for (theirs, ours) in [
        (
            "git = \"file:///absent/gdext\", branch = \"master\"",
            "git = \"file:///absent/gdext\", branch = \"master\"",
        ),
        ("path = \"vendor/godot\"", "path = \"../../vendor/godot\""),
    ] {
        let project = new_crate("sourced");
        project.write(
            "vendor/godot/Cargo.toml",
            "[package]\nname = \"godot\"\nversion = \"0.5.9\"\n[features]\napi-4-5 = []\n",
        );
        project.write("vendor/godot/src/lib.rs", "");
        project.edit("Cargo.toml", "version = \"0.5\"", theirs);
        project.run("init").exits(0);
        assert!(
            project
                .read("extern/gdextest/Cargo.toml")
                .contains(&format!("godot = {{ {ours}, default-features = false }}"))
        );
    }
}

#[test]
fn it_finds_godot_beside_rust_and_pins_the_oldest_series_that_will_do() {
    let project = Sandbox::empty();
    project.add_crate("rust", "laid_out");
    project.write(
        "godot/project.godot",
        "[application]\nconfig/features=PackedStringArray(\"4.4\", \"Mobile\")\n",
    );
    assert_eq!(pinned(&project), "4.5.2");
    assert!(
        project
            .read(".gdextest.toml")
            .ends_with("project = \"godot\"\n\n[gdextest.engine]\nversion = \"4.5.2\"\n")
    );
    assert!(
        project
            .read(".gdextest.toml")
            .contains("manifest = \"rust/Cargo.toml\"")
    );
    project.write("godot/x.gdextension", "[configuration]\ncompatibility_minimum = 4.6\n[libraries]\nlinux = \"res://../liblaid_out.so\"\n");
    assert_eq!(pinned(&project), "4.6.3");
    project.edit("godot/project.godot", "4.4", "4.7");
    assert_eq!(pinned(&project), "4.7");
    project
        .run("init --godot-version 4.6")
        .exits(2)
        .says("`config/features` in ROOT/godot/project.godot needs 4.7");
}

#[test]
fn it_finds_the_godot_project_from_inside_the_crate() {
    let project = Sandbox::empty();
    project.add_crate("rust", "from_inside");
    project.write("godot/project.godot", "");
    project.run("--project-root rust init").exits(0);
    assert!(
        project
            .read("rust/.gdextest.toml")
            .contains("project = \"../godot\"")
    );
}

#[test]
fn what_cannot_work_is_refused_before_compiling() {
    let project = new_crate("refused");
    project.run("test").exits(2).says("run `gdextest init`");
    project.edit("Cargo.toml", ", features = [\"api-4-5\"]", "");
    assert_eq!(pinned(&project), "4.6.3");
    project.edit(".gdextest.toml", "4.6.3", "4.5");
    let refused = |text: &str| {
        project
            .run("test")
            .exits(2)
            .says(text)
            .never_says("Compiling")
            .never_says("downloading")
    };
    refused("the engine is Godot 4.5, but the API level of the `godot` crate needs 4.6")
        .says("api-4-5");
    project.run("doctor").exits(2).says("[!!] API level:");
    project.edit(
        "Cargo.toml",
        "version = \"0.5\"",
        "version = \"0.5\", features = [\"double-precision\"]",
    );
    refused("double-precision");
    project.edit("Cargo.toml", "version = \"0.5\"", "version = \"0.4\"");
    refused("supports version 0.5 of the `godot` crate, and the project uses 0.4");
    Sandbox::empty()
        .run("init")
        .exits(2)
        .says("there is no ROOT/Cargo.toml");
}

#[test]
fn the_workflow_passes_actionlint() {
    let project = Sandbox::empty();
    project.write(".git/HEAD", "");
    project.add_crate("sub \"dir\"", "with_ci");
    project
        .run("--project-root 'sub \"dir\"' init --ci")
        .exits(0);
    let lint = || {
        let mut lint = project.program(REPOSITORY.join("scripts/actionlint").to_str().unwrap());
        lint.arg(project.root.join(".github/workflows/gdextest.yml"));
        project.finish(lint)
    };
    lint().exits(0);
    project.edit(
        ".github/workflows/gdextest.yml",
        "needs: build",
        "needs: biuld",
    );
    lint().exits(1);
    project
        .run("--project-root 'sub \"dir\"' init --ci")
        .exits(0)
        .says("--force would replace");
}
