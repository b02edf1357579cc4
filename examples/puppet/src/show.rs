//! These print what they see, for the test outside to judge.

use gdextest::prelude::*;
use godot::classes::{FileAccess, Os, ResourceLoader, Time};

use crate::variable;

#[gdextest::test]
fn environment() {
    let mut names: Vec<String> = std::env::vars().map(|(name, _)| name).collect();
    names.sort();
    let zone = Time::singleton().get_time_zone_from_system().at("bias");
    println!(
        "{} {zone} {}\n{}",
        Os::singleton().get_locale(),
        0.57.to_variant(),
        names.join(" ")
    );
}

#[gdextest::test(ignore)]
fn numbers() {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap();
    let (object, body) = (RefCounted::new_gd(), Box::new(0));
    match variable("NUMBER").as_str() {
        "time" => println!("{}", now.as_millis()),
        "hash" => println!("{:#x}", now.as_nanos()),
        _ => println!("{object} {} {body:p}", object.instance_id().to_i64() as u64),
    }
}

#[gdextest::test(ignore)]
fn folders() {
    for name in ["HOME", "XDG_CONFIG_HOME"] {
        println!("{name}={}", std::env::var(name).unwrap());
    }
}

#[gdextest::test(cases(a(), b()))]
fn random() {
    println!("{}", godot::global::randi());
}

#[gdextest::test]
fn text() {
    for path in variable("READ").split_terminator(',') {
        println!(
            "{}",
            if FileAccess::file_exists(path) {
                FileAccess::get_file_as_string(path)
            } else {
                "missing".into()
            }
        );
    }
    for path in variable("WRITE").split_terminator(',') {
        FileAccess::open(path, godot::classes::file_access::ModeFlags::WRITE)
            .unwrap()
            .store_string("written");
    }
}

#[gdextest::test]
fn resources() {
    for path in variable("LOAD").split_terminator(',') {
        let mut resource = ResourceLoader::singleton().load(path).unwrap();
        match variable("CALL").as_str() {
            "" => println!("{}", resource.get_class()),
            method => println!("{}", resource.call(method, &[])),
        }
    }
}

#[gdextest::test]
fn classes() {
    for class in variable("CLASS").split_terminator(',') {
        println!(
            "{}",
            godot::classes::ClassDb::singleton().class_exists(class)
        );
    }
}

#[gdextest::test]
fn host() {
    println!(
        "{}",
        if godot::init::is_editor_hint() {
            "editor"
        } else {
            "runtime"
        }
    );
}

#[gdextest::test]
fn frame_number() {
    println!(
        "{}",
        godot::classes::Engine::singleton().get_process_frames()
    );
}
