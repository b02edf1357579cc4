//! The future behind each of the context's waits.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use gdextest_abi::{SignalName, Text, WaitKind};
use godot::builtin::Variant;

use crate::abi::host;
use crate::executor;

/// A wait that began when it was made. If it takes too long, the test fails at its line and ends.
#[must_use = "a wait does nothing until it is awaited"]
pub struct Wait<'a, T = ()> {
    /// `None` once it has resolved.
    id: Option<u64>,
    timeout_ms: u64,
    condition: Option<Box<dyn FnMut() -> bool + 'a>>,
    output: fn(Vec<Variant>) -> T,
    /// The value of a wait that was over when it was made.
    ready: Option<Variant>,
}

impl<'a, T> Wait<'a, T> {
    #[track_caller]
    pub(crate) fn begin(
        kind: WaitKind,
        amount: f64,
        signal: SignalName,
        label: &str,
        output: fn(Vec<Variant>) -> T,
    ) -> Self {
        let request = gdextest_abi::Wait {
            kind,
            amount,
            signal,
            label: Text::new(label),
            place: host::caller(),
        };
        let mut id = 0;
        host::accept((host::get().wait_begin)(&request, &mut id));
        Self::of_id(id, output)
    }

    /// For a wait that the runtime has begun.
    pub(crate) fn of_id(id: u64, output: fn(Vec<Variant>) -> T) -> Self {
        Self {
            id: Some(id),
            timeout_ms: 0,
            condition: None,
            output,
            ready: None,
        }
    }

    pub(crate) fn until(mut self, condition: impl FnMut() -> bool + 'a) -> Self {
        self.condition = Some(Box::new(condition));
        self
    }

    /// Replaces the run's limit for this one wait. The test's own limit still holds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout_ms = u64::try_from(limit.as_millis()).unwrap_or(u64::MAX).max(1);
        self
    }

    /// Fails the test at once if the wait has not resolved when a `Timer` of this length would have fired.
    #[track_caller]
    pub fn within(self, seconds: f64) -> Self {
        if let Some(id) = self.id {
            host::accept((host::get().wait_within)(id, seconds));
        }
        self
    }
}

impl Wait<'_> {
    #[track_caller]
    pub(crate) fn plain(kind: WaitKind, amount: f64, label: &str) -> Self {
        Self::begin(
            kind,
            amount,
            SignalName {
                object: 0,
                name: Text::EMPTY,
            },
            label,
            drop,
        )
    }
}

impl Wait<'_, Variant> {
    pub(crate) fn over(value: Variant) -> Self {
        Self {
            id: None,
            timeout_ms: 0,
            condition: None,
            output: |mut values| values.remove(0),
            ready: Some(value),
        }
    }
}

impl<T> Future for Wait<'_, T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<T> {
        if let Some(value) = self.ready.take() {
            return Poll::Ready((self.output)(vec![value]));
        }
        let id = self.id.expect("a wait was polled after it had resolved");
        if self.condition.as_mut().is_some_and(|holds| holds())
            || (host::get().wait_poll)(id, self.timeout_ms)
        {
            self.id = None;
            return Poll::Ready((self.output)(host::end_wait(id)));
        }
        executor::wake_next_frame(context.waker());
        Poll::Pending
    }
}

impl<T> Drop for Wait<'_, T> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            host::end_wait(id);
        }
    }
}
