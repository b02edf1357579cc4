//! Tests that render. Most use OpenGL, whose shaders compile in a fraction of the time.

mod display;
mod hints;
mod hosts;
mod screenshots;

use gdextest_screenshot::Image;

use crate::sandbox::{Ran, Sandbox};

const SETTINGS: &str = "config_version=5\n[display]\nwindow/size/viewport_width=80\nwindow/size/viewport_height=64\n\
                        [rendering]\nrenderer/rendering_method=\"gl_compatibility\"\n";

const HELPERS: &str = "
func fill(color: Color, size := Vector2(80, 64), parent: Node = null) -> ColorRect:
\tvar box := ColorRect.new()
\tbox.color = color
\tbox.size = size
\tif parent: parent.add_child(box)
\telse: ctx.add_child(box)
\treturn box
";

/// A small game that draws with OpenGL. `config` is as for `Sandbox::configure`.
fn game(config: &str) -> Sandbox {
    let project = Sandbox::game(&format!("test.diagnose = false\n{config}"));
    project.write("project.godot", SETTINGS);
    project
}

/// The tests begin on line 2.
fn write_suite(project: &Sandbox, file: &str, tests: &str) {
    project.write(
        file,
        format!("extends GdextestSuite\n{}\n{HELPERS}", tests.trim()),
    );
}

/// Each as `name role`.
fn attachments(ran: &Ran, id: &str) -> Vec<String> {
    let all = ran.result(id)["attachments"]
        .as_array()
        .into_iter()
        .flatten();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    all.map(|one| {
        format!("{} {}", text(&one["name"]), text(&one["role"]))
            .trim()
            .to_owned()
    })
    .collect()
}

fn picture(project: &Sandbox, path: &str) -> Image {
    Image::from_png(&std::fs::read(project.root.join(path)).expect(path)).unwrap()
}

fn last_frame(project: &Sandbox, ran: &Ran, id: &str) -> Image {
    assert_eq!(attachments(ran, id), ["last frame"], "{id}\n{}", ran.stdout);
    picture(
        project,
        ran.result(id)["attachments"][0]["path"].as_str().unwrap(),
    )
}

fn filled(color: [u8; 4]) -> Image {
    Image::from_rgba(80, 64, color.repeat(80 * 64)).unwrap()
}
