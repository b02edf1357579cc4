//! Records signal emissions, of any arity and from any thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::builtin::{Callable, RustCallable, Variant};
use godot::classes::Object;

use crate::engine_abi::variants::Arguments;
use crate::objects::{self, Refused};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SignalKey {
    pub object: u64,
    pub name: String,
}

impl SignalKey {
    /// A script has instance ids as signed numbers.
    pub fn of(object: i64, name: &impl ToString) -> Self {
        Self {
            object: object.cast_unsigned(),
            name: name.to_string(),
        }
    }
}

#[derive(Clone, Default)]
struct Emissions(Arc<Mutex<Vec<Arguments>>>);

impl Emissions {
    fn lock(&self) -> MutexGuard<'_, Vec<Arguments>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn clear(&self) {
        // Dropped after the lock is released: an argument's last reference may emit the signal again.
        let _dropped = std::mem::take(&mut *self.lock());
    }
}

impl RustCallable for Emissions {
    fn invoke(&mut self, arguments: &[&Variant]) -> Variant {
        let arguments = Arguments(arguments.iter().copied().cloned().collect());
        self.lock().push(arguments);
        Variant::nil()
    }
}

impl PartialEq for Emissions {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Hash for Emissions {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}

impl fmt::Display for Emissions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("gdextest signal recorder")
    }
}

/// Connected until it is dropped. It holds no reference to the emitter.
pub struct Recorder {
    key: SignalKey,
    emissions: Emissions,
    callable: Callable,
}

impl Recorder {
    pub fn connect(key: SignalKey) -> Result<Self, Refused> {
        let mut emitter = objects::find::<Object>(key.object)?;
        if !emitter.has_signal(&key.name) {
            return Err(format!(
                "{} has no signal `{}`",
                emitter.get_class(),
                key.name
            ));
        }
        let emissions = Emissions::default();
        let callable = Callable::from_custom(emissions.clone());
        emitter.connect(&key.name, &callable);
        Ok(Self {
            key,
            emissions,
            callable,
        })
    }

    pub fn emission(&self, index: usize) -> Option<Arguments> {
        self.emissions.lock().get(index).cloned()
    }

    pub fn count(&self) -> usize {
        self.emissions.lock().len()
    }

    pub fn emitter(&self) -> u64 {
        self.key.object
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Ok(mut emitter) = objects::find::<Object>(self.key.object)
            && emitter.has_signal(&self.key.name)
            && emitter.is_connected(&self.key.name, &self.callable)
        {
            emitter.disconnect(&self.key.name, &self.callable);
        }
    }
}

#[derive(Default)]
pub struct WatchedSignals(RefCell<HashMap<SignalKey, Recorder>>);

impl WatchedSignals {
    /// A signal that nobody watches is refused: a count of 0 for it would pass for "never emitted".
    fn emissions(&self, key: &SignalKey) -> Result<Emissions, Refused> {
        match self.0.borrow().get(key) {
            Some(recorder) => Ok(recorder.emissions.clone()),
            None => Err(format!(
                "the signal `{}` of this object is not being watched",
                key.name
            )),
        }
    }

    pub fn watch(&self, key: SignalKey) -> Result<(), Refused> {
        let recorder = Recorder::connect(key.clone())?;
        let _dropped_after_the_borrow = self.0.borrow_mut().insert(key, recorder);
        Ok(())
    }

    pub fn unwatch(&self, key: &SignalKey) -> Result<(), Refused> {
        self.emissions(key)?;
        let _dropped_after_the_borrow = self.0.borrow_mut().remove(key);
        Ok(())
    }

    pub fn unwatch_all(&self) {
        self.0.take();
    }

    pub fn reset(&self, key: &SignalKey) -> Result<(), Refused> {
        self.emissions(key).map(|emissions| emissions.clear())
    }

    pub fn reset_all(&self) {
        let all: Vec<Emissions> = (self.0.borrow().values())
            .map(|recorder| recorder.emissions.clone())
            .collect();
        all.iter().for_each(Emissions::clear);
    }

    pub fn count(&self, key: &SignalKey) -> Result<usize, Refused> {
        Ok(self.emissions(key)?.lock().len())
    }

    pub fn arguments(&self, key: &SignalKey, emission: usize) -> Result<Arguments, Refused> {
        let emissions = self.emissions(key)?;
        let emissions = emissions.lock();
        emissions.get(emission).cloned().ok_or_else(|| {
            format!(
                "`{}` has no emission {emission}: its count is {}",
                key.name,
                emissions.len()
            )
        })
    }
}
