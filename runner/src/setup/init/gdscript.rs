//! `init` for tests in the Godot project: the GDScript SDK, and the build of the project's own library.

use std::path::Path;

use gdextest_protocol::suites::SDK_FOLDER;
use toml_edit::value;

use super::writer::Writer;
use crate::build::cargo::CargoFlags;
use crate::build::own::OwnBuild;
use crate::build::sdk::Sdk;
use crate::config::edit::ConfigFile;
use crate::files::{relative, slashes};
use crate::setup::error::Result;
use crate::{Project, build};

const EMPTY_PROJECT: &str = "config_version=5\n\n[application]\n\nconfig/name=\"Tests\"\n";
const FIRST_TEST_FILE: &str = "tests/first_test.gd";
const FIRST_TEST: &str = "extends GdextestSuite


func test_a_node_enters_the_tree() -> void:
\tvar node: Node = ctx.add_child(Node.new())
\tawait ctx.frames(1)
\texpect(node.is_inside_tree())
";

/// Writes a command for a build that is neither cargo's nor an SConstruct at the root. Says how it is built.
pub fn choose_own_build(project: &Project, file: &mut ConfigFile) -> Result<Option<String>> {
    let build_file = match OwnBuild::choose(project, CargoFlags::default()) {
        Err(build::Error::UnknownBuild(files))
            if !files[0].ends_with("Cargo.toml")
                && files.iter().all(|file| file.parent() == files[0].parent()) =>
        {
            files[0].clone()
        }
        build => {
            let note = |tool| {
                format!("the tests will use the project's ordinary library, built by {tool}")
            };
            return Ok(build?.tool().map(note));
        }
    };
    let folder = slashes(&relative(&build_file.with_file_name(""), &project.root));
    let folder = shlex::try_quote(&folder).unwrap_or_default();
    let command = if build_file.ends_with("SConstruct") {
        format!("scons -C {folder}")
    } else {
        format!("cmake -S {folder} -B build/cmake && cmake --build build/cmake")
    };
    file.set("build", "command", value(&command))?;
    Ok(Some(format!(
        "the tests will use the project's ordinary library; check that `{command}` builds it"
    )))
}

impl Writer<'_> {
    /// `game` is the Godot project's folder, which may be new.
    pub(super) fn add_gdscript_sdk(&mut self, game: &Path, with_first_test: bool) -> Result<()> {
        if !game.join("project.godot").exists() {
            self.create(&game.join("project.godot"), EMPTY_PROJECT)?;
        }
        self.install(&Sdk::gdscript(), &game.join(SDK_FOLDER))?;
        if with_first_test && !game.join(FIRST_TEST_FILE).exists() {
            self.create(&game.join(FIRST_TEST_FILE), FIRST_TEST)?;
        }
        Ok(())
    }
}
