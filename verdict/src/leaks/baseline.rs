//! What a project leaks when no test runs. Tests answer only for what they add to that.

use super::amount::Amount;

#[derive(Default)]
pub struct Baseline {
    pub stage: Stage,
    /// Even with no test, the engine does not end cleanly.
    pub never_quits: bool,
    pub as_is: Amount,
    /// The classes of the objects in `as_is`, while it seems safe to free those.
    pub free: Vec<String>,
    once_freed: Amount,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Unasked,
    Measuring,
    /// An object that leaks anyway keeps alive whatever a test gives it, so it is freed from then on.
    TryingToFree,
    Known,
}

impl Baseline {
    /// Takes what a process with no tests leaked, or `None` if it did not end cleanly.
    pub fn learn(&mut self, leak: Option<Amount>) {
        match (self.stage, leak) {
            (Stage::Measuring, Some(leak)) => {
                self.free = leak.outside.classes();
                self.as_is = leak;
                if !self.free.is_empty() {
                    return self.stage = Stage::TryingToFree;
                }
            }
            (Stage::Measuring, None) => self.never_quits = true,
            (_, Some(leak)) => self.once_freed = leak,
            (_, None) => self.free.clear(),
        }
        self.stage = Stage::Known;
    }

    pub fn amount(&self, was_freed: bool) -> &Amount {
        if was_freed {
            &self.once_freed
        } else {
            &self.as_is
        }
    }
}
