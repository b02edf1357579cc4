//! Watching signals.

use gdextest_abi::{SignalName, Text};
use godot::prelude::*;

use crate::TestContext;
use crate::abi::host;

/// Records emissions until the test ends.
#[derive(Clone, Copy)]
pub struct SignalMonitor(pub(crate) TestContext);

impl SignalMonitor {
    /// Starts recording a signal of any arity. Watching it again starts a new record.
    #[track_caller]
    pub fn watch<T: Inherits<Object>>(&self, emitter: &Gd<T>, name: &str) -> WatchedSignal {
        let watched = self.of(emitter, name);
        host::accept((host::get().signal_watch)(watched.name()));
        watched
    }

    /// The record of a signal that is being watched, also after its emitter was freed.
    pub fn of<T: Inherits<Object>>(&self, emitter: &Gd<T>, name: &str) -> WatchedSignal {
        WatchedSignal {
            object: host::id(emitter),
            name: name.to_owned(),
            _context: self.0,
        }
    }

    /// Forgets every emission so far, and goes on watching.
    pub fn reset_all(&self) {
        (host::get().signal_reset_all)();
    }
}

/// One signal of one object. Asking about a signal that is not being watched ends the test.
#[derive(Clone)]
pub struct WatchedSignal {
    object: u64,
    name: String,
    _context: TestContext,
}

impl WatchedSignal {
    fn name(&self) -> SignalName<'_> {
        SignalName {
            object: self.object,
            name: Text::new(&self.name),
        }
    }

    #[track_caller]
    pub fn count(&self) -> usize {
        let mut count = 0;
        host::accept((host::get().signal_count)(self.name(), &mut count));
        count
    }

    #[track_caller]
    pub fn was_emitted(&self) -> bool {
        self.count() > 0
    }

    /// The arguments of one emission, counted from 0.
    #[track_caller]
    pub fn arguments(&self, emission: usize) -> Vec<Variant> {
        host::signal_arguments(self.name(), emission)
    }

    #[track_caller]
    pub fn last_arguments(&self) -> Vec<Variant> {
        self.arguments(self.count().saturating_sub(1))
    }

    /// The arguments of every emission, oldest first.
    #[track_caller]
    pub fn history(&self) -> Vec<Vec<Variant>> {
        (0..self.count())
            .map(|emission| self.arguments(emission))
            .collect()
    }

    /// Forgets the emissions so far, and goes on watching.
    #[track_caller]
    pub fn reset(&self) {
        host::accept((host::get().signal_reset)(self.name()));
    }

    #[track_caller]
    pub fn unwatch(self) {
        host::accept((host::get().signal_unwatch)(self.name()));
    }
}
