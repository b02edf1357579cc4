//! Where jobs come from and where messages go: a supervisor, or the command line of an engine that
//! was started by hand.

mod by_hand;
mod supervised;

use std::sync::{Mutex, PoisonError};

use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{Job, Message};

pub trait Link: Send {
    fn settings(&self) -> Settings;
    /// The test library's manifest, where it is known.
    fn manifest(&self) -> Option<String>;
    fn send(&mut self, message: Message);
    /// Called before any user code runs, since that may never return.
    fn flush(&mut self);
    /// Blocks the engine until there is a job, so that no frame passes between tests.
    fn next_job(&mut self) -> Job;
    fn exit_code(&self) -> i32;
}

static LINK: Mutex<Option<Box<dyn Link>>> = Mutex::new(None);

/// Says whether a run was asked for.
pub fn connect() -> bool {
    let link = supervised::connect().or_else(by_hand::connect);
    *LINK.lock().unwrap_or_else(PoisonError::into_inner) = link;
    with(|_| ()).is_some()
}

/// Gives `None` when no run was asked for.
pub fn with<T>(action: impl FnOnce(&mut dyn Link) -> T) -> Option<T> {
    let mut link = LINK.lock().unwrap_or_else(PoisonError::into_inner);
    Some(action(link.as_deref_mut()?))
}

pub fn send(message: Message) {
    with(|link| link.send(message));
}

pub fn send_now(message: Message) {
    with(|link| {
        link.send(message);
        link.flush();
    });
}
