//! Engine processes do not see each other's writes to `res://`.

use crate::projects::image;
use crate::sandbox::Sandbox;

/// Each test spoils the project. With `PUPPET_MEET` it then waits until the other has done so too.
const TESTS: &str = r#"
use godot::classes::{ProjectSettings, Texture2D};
fn spoil(me: &str) {
    expect_eq!(load::<Texture2D>("res://a.svg").get_width(), 11);
    expect_str_eq!(std::fs::read_to_string("data.txt").unwrap(), "original");
    std::fs::write("data.txt", me).unwrap();
    std::fs::create_dir("new").unwrap();
    std::fs::remove_dir_all(".godot/imported").unwrap();
    if let Ok(place) = std::env::var("PUPPET_MEET") {
        std::fs::write(format!("{place}/{me}"), "").unwrap();
        while std::fs::read_dir(&place).unwrap().count() < 2 { std::thread::sleep(std::time::Duration::from_millis(5)); }
    }
    expect_str_eq!(std::fs::read_to_string("data.txt").unwrap(), me);
    if std::env::var("PUPPET_TELL").is_ok() { fail!("in {}", ProjectSettings::singleton().globalize_path("res://a.svg")); }
}
mod one { use super::*; #[gdextest::test] fn spoils() { spoil("one") } }
mod two { use super::*; #[gdextest::test] fn spoils() { spoil("two") } }
"#;

#[test]
fn each_process_has_the_whole_project_to_itself() {
    let mut project = Sandbox::with_tests("spoiling", TESTS);
    project.configure("fixture.project = \"godot\"");
    project.write("godot/project.godot", "config_version=5\n");
    project.write("godot/data.txt", "original");
    project.write("godot/a.svg", image(11));
    let both = ["tests::one.spoils pass", "tests::two.spoils pass"];
    assert_eq!(project.test("--isolate").exits(0).outcomes(), both);

    let place = project.outside.join("meeting");
    std::fs::create_dir(&place).unwrap();
    project.set("PUPPET_MEET", place.to_str().unwrap());
    let ran = project.test("-j 2").exits(0).never_says("importing");
    assert_eq!(ran.outcomes(), both);
    assert!(project.has("build/gdextest/slots/0/copies/1/project/a.svg"));

    let ran = project.set("PUPPET_TELL", "1").test("-j 2 --reproducible");
    for id in ["tests::one.spoils", "tests::two.spoils"] {
        let failures = ran.failures(id);
        assert!(failures.contains("in <fixture>/a.svg"), "{failures}");
    }
    project.run("clean").exits(0);
    assert!(!project.has("build/gdextest"));
}
