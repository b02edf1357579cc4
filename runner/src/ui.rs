//! Where the runner says what it is doing, apart from the report.

pub trait Ui: godot_fetch::Progress {
    fn note(&mut self, text: &str);
}
