//! The private displays, and what happens when their tools are missing.

use std::collections::HashSet;
use std::path::Path;
use std::process::Stdio;

use super::{game, write_suite};
use crate::sandbox::{Sandbox, wait_until};

const TAGGED: &str = "func configure():\n\toptions_of(test_drawn).tags = ['render']\n\
                      func test_plain():\n\texpect(true)\nfunc test_drawn():\n\texpect(true)";

fn has_server(display: &str) -> bool {
    let listed = std::process::Command::new("ps")
        .args(["-eo", "args"])
        .output()
        .unwrap();
    String::from_utf8_lossy(&listed.stdout).contains(&format!("Xvfb {display} "))
}

#[test]
fn each_worker_has_a_display_of_its_own_which_dies_with_the_run() {
    let mut project = game("");
    project.write(
        ".gdextest.toml",
        "[gdextest]\nhost.mode = \"render\"\ntest.pass_env = [\"DISPLAY\", \"PUPPET_*\"]\n",
    );
    project.set("DISPLAY", "the desktop's");
    let folder = project.outside.join("displays");
    std::fs::create_dir(&folder).unwrap();
    let waits = format!(
        "func test_a():\n\tFileAccess.open({folder:?}.path_join(OS.get_environment('DISPLAY').substr(1)), FileAccess.WRITE)\n\
         \tawait ctx.until(func(): OS.delay_msec(10); return FileAccess.file_exists({folder:?} + '.go')).timeout(300)"
    );
    write_suite(&project, "a_test.gd", &waits);
    write_suite(&project, "b_test.gd", &waits);
    for is_killed in [true, false] {
        let mut command = project.test_command("-j 2");
        let mut run = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let numbers = || {
            folder
                .read_dir()
                .unwrap()
                .map(|file| file.unwrap().file_name().into_string().unwrap())
        };
        wait_until("two displays", || numbers().count() == 2);
        let numbers: HashSet<String> = numbers().collect();
        let sockets = || {
            numbers
                .iter()
                .map(|number| format!("/tmp/.X11-unix/X{number}"))
        };
        assert!(
            numbers
                .iter()
                .all(|number| has_server(&format!(":{number}")))
        );
        if is_killed {
            run.kill().unwrap();
        } else {
            std::fs::write(folder.with_extension("go"), "").unwrap();
        }
        assert_eq!(run.wait().unwrap().success(), !is_killed);
        wait_until("the displays' end", || {
            !numbers
                .iter()
                .any(|number| has_server(&format!(":{number}")))
        });
        assert!(is_killed || !sockets().any(|socket| Path::new(&socket).exists()));
        sockets().for_each(|socket| drop(std::fs::remove_file(socket)));
        numbers
            .iter()
            .for_each(|number| std::fs::remove_file(folder.join(number)).unwrap());
    }
}

/// With a PATH that has what the engine's launcher needs, and no Xvfb.
fn without_xvfb(project: &mut Sandbox) {
    let apt = project.script("../bin/apt", "");
    project.set("PATH", apt.strip_suffix("/apt").unwrap());
}

#[test]
fn a_missing_tool_is_exit_2_with_the_command_that_installs_it() {
    let mut project = game("");
    write_suite(&project, "a_test.gd", TAGGED);
    project
        .with_engine("doctor")
        .exits(0)
        .says("Mesa's OpenGL driver");
    without_xvfb(&mut project);
    let install = "run `sudo apt install xvfb`";
    let ran = project.test("").exits(2).says(install);
    assert_eq!(
        ran.outcomes(),
        [
            "a_test.gd.test_plain pass",
            "a_test.gd.test_drawn skipped",
            "(run).startup fail"
        ]
    );
    project.test("test_plain").exits(0);
    project.with_engine("doctor").exits(0).says(install);

    project.configure("host.mode = \"render\"");
    project.test("").exits(2).says(install);
    project.with_engine("doctor").exits(2).says(install);
}

#[test]
fn an_engine_that_falls_back_to_another_renderer_runs_no_test() {
    let mut project = game("host.rendering_method = \"forward_plus\"");
    write_suite(&project, "a_test.gd", TAGGED);
    let tools = project.outside.join("tools").display().to_string();
    project.set("GDEXTEST_RENDER_TOOLS", &tools);
    project
        .test("test_drawn")
        .exits(2)
        .says("need Xvfb and Mesa's Vulkan driver")
        .says("GDEXTEST_RENDER_TOOLS names");

    project.write("../tools/share/vulkan/icd.d/lvp_icd.json", "{}");
    project.script("../tools/bin/Xvfb", "echo out of fonts >&2");
    project
        .test("test_drawn")
        .exits(2)
        .says("cannot start a display")
        .says("out of fonts");

    let refusal = "could not open a window with the `forward_plus` renderer";
    // The first has OpenGL to fall back on, and the second has not.
    for more in ["+extension GLX", ""] {
        project.script(
            "../tools/bin/Xvfb",
            &format!("unset LIBGL_DRIVERS_PATH; exec Xvfb \"$@\" {more}"),
        );
        let _ = std::fs::create_dir(format!("{tools}/lib"));
        let _ = std::os::unix::fs::symlink(
            format!("/usr/lib/{}-linux-gnu/dri", std::env::consts::ARCH),
            format!("{tools}/lib/dri"),
        );
        let ran = project
            .test("test_drawn")
            .exits(2)
            .says(refusal)
            .says("mesa-vulkan-drivers");
        assert_eq!(ran.json["totals"]["pass"], 0);
    }
}
