//! What reads the stream of events.

use std::sync::Arc;

use gdextest_protocol::event::Event;
use gdextest_protocol::results::Results;

pub trait Reporter {
    fn event(&mut self, event: &Event);

    /// Nothing more is ready for now, so what has been buffered should be shown.
    fn pause(&mut self) {}

    /// Sends the last event, and gives the results back.
    fn end(&mut self, results: Results) -> Results {
        let results = Arc::new(results);
        self.event(&Event::Ended {
            results: Arc::clone(&results),
        });
        Arc::unwrap_or_clone(results)
    }
}

impl Reporter for Vec<Box<dyn Reporter + '_>> {
    fn event(&mut self, event: &Event) {
        self.iter_mut().for_each(|reporter| reporter.event(event));
    }

    fn pause(&mut self) {
        self.iter_mut().for_each(|reporter| reporter.pause());
    }
}

impl<R: Reporter> Reporter for &mut R {
    fn event(&mut self, event: &Event) {
        R::event(self, event);
    }

    fn pause(&mut self) {
        R::pause(self);
    }
}
