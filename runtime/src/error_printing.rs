//! The engine's switches for printing errors. While one is off, no Logger hears an error either.

use gdextest_protocol::failure::{Failure, Kind};
use godot::classes::{Engine, ProjectSettings};
use godot::obj::Singleton;

use crate::record;

pub fn is_off() -> bool {
    !Engine::singleton().is_printing_error_messages()
}

/// `who` is the subject of the sentence.
pub fn warning(who: &str) -> String {
    format!(
        "{who} switched `Engine.print_error_messages` off, and errors are not heard while it is"
    )
}

/// For the times outside a test.
pub fn switch_on() {
    if is_off() {
        Engine::singleton().set_print_error_messages(true);
        let message = warning("code outside the tests");
        record::report(Failure::nowhere(Kind::Unchecked, message));
    }
}

/// The fixture sets this to false, which a feature tag of the project's own can still override.
pub fn check_setting() {
    const NAME: &str = "application/run/disable_stderr";
    let value = ProjectSettings::singleton().get_setting_with_override(NAME);
    if value.booleanize() {
        let message = format!("no error can be heard, since a feature tag sets `{NAME}`");
        record::report(Failure::nowhere(Kind::Environment, message));
    }
}
