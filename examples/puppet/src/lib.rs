//! No example to follow: the CLI's end-to-end tests steer this library through `PUPPET_*` variables.

#[cfg(feature = "gdextest")]
mod first;
#[cfg(feature = "gdextest")]
mod generated;
#[cfg(feature = "gdextest")]
mod odd;
#[cfg(feature = "gdextest")]
mod physics;
#[cfg(feature = "gdextest")]
mod second;
#[cfg(feature = "gdextest")]
mod show;
#[cfg(feature = "gdextest")]
mod solo;

use godot::init::InitStage;
use godot::prelude::*;

struct Puppet;

#[gdextension(entry_symbol = puppet_init)]
unsafe impl ExtensionLibrary for Puppet {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            log("start");
            act("STARTUP");
            #[cfg(feature = "gdextest")]
            generated::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            act("SHUTDOWN");
        }
    }
}

pub fn variable(name: &str) -> String {
    std::env::var(format!("PUPPET_{name}")).unwrap_or_default()
}

/// Appends this process's id and an event to the file that `PUPPET_LOG` names.
pub fn log(event: &str) {
    use std::io::Write;
    if let Ok(mut file) = std::fs::File::options()
        .create(true)
        .append(true)
        .open(variable("LOG"))
    {
        file.write_all(format!("{} {event}\n", std::process::id()).as_bytes())
            .unwrap();
    }
}

/// Does what the variable for this moment says.
pub fn act(moment: &str) {
    match variable(moment).as_str() {
        "" => {}
        "error" => godot_error!("an error on cue"),
        "panic" => panic!("a panic on cue"),
        "swallowed" => drop(std::thread::spawn(|| panic!("a panic on cue")).join()),
        "leak" => _ = Node::new_alloc(),
        "leak-rid" => _ = godot::classes::PhysicsServer2D::singleton().body_create(),
        "pause" => std::thread::sleep(std::time::Duration::from_secs(2)),
        "crash" => std::process::abort(),
        "exit" => std::process::exit(0),
        "hang" => {
            let child = std::process::Command::new("sleep").arg("600").spawn();
            log(&format!("child {}", child.as_ref().unwrap().id()));
            child.unwrap().wait().unwrap();
        }
        "crash-once" if std::fs::File::create_new(variable("LOG") + ".crashed").is_ok() => {
            std::process::abort()
        }
        "crash-once" => {}
        other => unreachable!("no such cue: {other}"),
    }
}
