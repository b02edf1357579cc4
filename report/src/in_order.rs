//! Puts the starts and results of tests that run side by side back into the plan's order.

use std::collections::BTreeMap;

use gdextest_protocol::results::TestResult;

pub enum Next {
    Started(usize),
    Finished(Box<TestResult>),
}

#[derive(Default)]
pub struct InOrder {
    /// The position whose turn it is, and whether its start has been handed on.
    turn: (usize, bool),
    /// By position, the tests that have started, with their results once they have them.
    waiting: BTreeMap<usize, Option<TestResult>>,
}

impl InOrder {
    pub fn add(&mut self, position: usize, result: Option<TestResult>) {
        self.waiting.insert(position, result);
    }

    /// `no_more` says that the run is over, so that tests with no result are passed by.
    pub fn next(&mut self, no_more: bool) -> Option<Next> {
        if no_more {
            while self.waiting.first_entry()?.get().is_none() {
                self.waiting.pop_first();
            }
        }
        let first = self.waiting.first_entry()?;
        let position = *first.key();
        if self.turn == (position, true) {
            first.get().as_ref()?;
            self.turn = (position + 1, false);
            first.remove().map(Box::new).map(Next::Finished)
        } else if no_more || self.turn.0 == position {
            self.turn = (position, true);
            Some(Next::Started(position))
        } else {
            None
        }
    }
}
