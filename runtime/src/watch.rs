//! Connections to the engine's signals, which must be undone before this library is unloaded.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

pub struct Connection(Signal, Callable);

impl Connection {
    pub fn new(signal: Signal, handler: impl FnMut(&[&Variant]) + 'static) -> Self {
        Self::to(signal, Callable::from_fn("gdextest", handler))
    }

    fn to(signal: Signal, callable: Callable) -> Self {
        signal.connect(&callable);
        Self(signal, callable)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.0.object().is_some() && self.0.is_connected(&self.1) {
            self.0.disconnect(&self.1);
        }
    }
}

/// Notes that any of some signals was emitted.
pub struct Watch {
    was_emitted: Rc<Cell<bool>>,
    _connections: Vec<Connection>,
}

impl Watch {
    pub fn new(signals: impl IntoIterator<Item = Signal>) -> Self {
        let was_emitted = Rc::new(Cell::new(false));
        let flag = Rc::clone(&was_emitted);
        let note = Callable::from_fn("gdextest", move |_| flag.set(true));
        let new = (signals.into_iter()).filter(|signal| !signal.is_connected(&note));
        Self {
            _connections: (new.map(|signal| Connection::to(signal, note.clone()))).collect(),
            was_emitted,
        }
    }

    /// Since the last call.
    pub fn was_emitted(&self) -> bool {
        self.was_emitted.take()
    }
}
