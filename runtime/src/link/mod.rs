//! Where jobs come from and where messages go: a supervisor, or the command line of an engine that
//! was started by hand.

mod by_hand;
mod supervised;

use std::path::Path;
use std::sync::OnceLock;

use gdextest_protocol::settings::Settings;
use gdextest_protocol::wire::{Job, Launch, Message, Tests};

use self::by_hand::ByHand;
use self::supervised::Supervised;

#[expect(clippy::large_enum_variant, reason = "a process has one")]
enum Link {
    Supervised(Supervised),
    ByHand(ByHand),
}

static LINK: OnceLock<Link> = OnceLock::new();

/// Says whether a run was asked for.
pub fn connect() -> bool {
    let supervised = Supervised::connect().map(Link::Supervised);
    let link = supervised.or_else(|| ByHand::connect().map(Link::ByHand));
    link.is_some_and(|link| LINK.set(link).is_ok())
}

/// Needs nothing of the engine's. Says whether a supervisor reads the output.
#[cfg(unix)]
pub fn take_output() -> bool {
    Supervised::take_output().is_some()
}

/// Gives `None` when no run was asked for.
pub fn settings() -> Option<&'static Settings> {
    Some(match LINK.get()? {
        Link::Supervised(link) => &link.launch.settings,
        Link::ByHand(link) => &link.settings,
    })
}

pub fn is_supervised() -> bool {
    matches!(LINK.get(), Some(Link::Supervised(_)))
}

/// Holds a spare process back, before any of the game's scenes or scripts can run.
pub fn wait_until_needed() {
    if let Some(Link::Supervised(link)) = LINK.get() {
        link.wait_until_needed();
    }
}

/// Forgets the jobs that were sent ahead.
pub fn drop_jobs() {
    match LINK.get() {
        Some(Link::Supervised(link)) => link.drop_jobs(),
        Some(Link::ByHand(link)) => link.drop_jobs(),
        None => {}
    }
}

/// `None` is for whichever test library is loaded.
pub fn tests() -> Option<&'static Tests> {
    Some(&launch()?.tests)
}

fn launch() -> Option<&'static Launch> {
    match LINK.get()? {
        Link::Supervised(link) => Some(&link.launch),
        Link::ByHand(_) => None,
    }
}

/// The one that a supervised engine must draw with, unless it is headless.
pub fn rendering_method() -> Option<&'static str> {
    launch()?.rendering_method.as_deref()
}

/// A supervised process's own folder.
pub fn home() -> Option<&'static Path> {
    Some(&launch()?.home)
}

/// From any thread. The message may wait for the next one that is sent at once.
pub fn send(message: Message) {
    match LINK.get() {
        Some(Link::Supervised(link)) => link.send(&message),
        Some(Link::ByHand(link)) => link.send(message),
        None => {}
    }
}

/// For what must be heard even if the next line of user code never returns.
pub fn send_now(message: Message) {
    send(message);
    flush();
}

pub fn flush() {
    if let Some(Link::Supervised(link)) = LINK.get() {
        link.flush();
    }
}

/// `is_early` says that some code called `exit` before the engine had shut down.
pub fn on_exit(is_early: bool) {
    if is_early {
        send_now(Message::ExitCalled);
    }
    if let Some(Link::ByHand(link)) = LINK.get() {
        link.end();
    }
}

/// Blocks the main thread until there is a job, so that no frame passes between tests.
pub fn next_job() -> Job {
    match LINK.get() {
        Some(Link::Supervised(link)) => link.next_job(),
        Some(Link::ByHand(link)) => link.next_job(),
        None => Job::Quit,
    }
}
