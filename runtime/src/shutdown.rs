//! What the runtime does while the engine quits, so that no error or leak of that time goes unseen.

use std::cell::{Cell, RefCell};

use gdextest_protocol::wire::Message;
use godot::init::is_editor_hint;

use crate::engine_abi::{last_moment, output};
use crate::pending::PendingWork;
use crate::{census, error_printing, link, scene, sound};

thread_local! {
    /// Set by `Job::Inspect`, to the classes that it names.
    static INSPECT: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
    static WORK: RefCell<Option<PendingWork>> = const { RefCell::new(None) };
    static HAD_SOUND_AT_START: Cell<bool> = const { Cell::new(false) };
}

pub fn inspect(free: Vec<String>) {
    INSPECT.set(Some(free));
}

/// The census knows nothing of a sound from start-up, which a test may stop.
pub fn note_sound_at_start() {
    HAD_SOUND_AT_START.set(has_playing_node());
}

/// The editor's own tree is too large to search for nothing.
fn has_playing_node() -> bool {
    !is_editor_hint() && sound::is_playing()
}

pub fn quit(work: Option<PendingWork>) {
    WORK.set(work);
    link::flush();
    if HAD_SOUND_AT_START.get() || census::has_playback() || has_playing_node() {
        sound::stop_at_end_of_frame();
    }
    scene::tree().quit();
}

/// At every step of the shutdown, since the game's own steps lie between them.
pub fn keep_output_audible() {
    output::return_to_supervisor();
    error_printing::switch_on();
}

pub fn after_the_tree() {
    WORK.take().into_iter().for_each(PendingWork::let_go);
}

pub fn before_classes_go() {
    census::before_classes_go(INSPECT.take().as_deref());
    // For a sound that was started or stopped only as the tree was freed.
    if census::has_playback() {
        sound::wait_for_mixer();
    }
}

/// The engine's own warnings of leaks come next.
pub fn report_alive_at_exit() {
    output::mark_stderr();
    let objects = census::last_objects();
    link::send_now(Message::Unloaded(objects.count(|_| true)));
    last_moment::call(move |is_alive| link::send_now(Message::LastLook(objects.count(is_alive))));
}
