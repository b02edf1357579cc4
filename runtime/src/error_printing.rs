//! `Engine.print_error_messages`. While it is off, no Logger hears an error and no leak is printed.

use gdextest_protocol::failure::{Failure, Kind};
use godot::classes::Engine;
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
