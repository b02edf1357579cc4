//! The running engine's version, as text.

use godot::classes::Engine;
use godot::obj::Singleton;

/// Such as `4.5.1`.
pub fn number() -> String {
    joined(&["major", "minor", "patch"])
}

/// Such as `4.5.1.stable.official`.
pub fn whole() -> String {
    joined(&["major", "minor", "patch", "status", "build"])
}

fn joined(parts: &[&str]) -> String {
    let version = Engine::singleton().get_version_info();
    let parts = parts
        .iter()
        .map(|&part| version.get_or_nil(part).to_string());
    parts.collect::<Vec<_>>().join(".")
}
