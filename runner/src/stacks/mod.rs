//! Points each failure at the innermost line of the user's own code, from the addresses that the
//! runtime has sent with it. It reads no file until there is a failure.

mod names;
mod sources;
mod symbols;

use std::collections::HashMap;
use std::path::PathBuf;

use gdextest_protocol::failure::Failure;
use gdextest_protocol::results::TestResult;
use gdextest_protocol::trace::{Address, Frame, Place, RawFrame, Trace};

use self::sources::Sources;
use self::symbols::Symbols;
use crate::Project;
use crate::build::Built;

/// A stack keeps this many of its innermost frames, and its outermost one.
const INNER_FRAMES: usize = 9;

pub struct Stacks {
    fixture: PathBuf,
    symbols: Symbols,
    sources: Sources,
    /// Most frames of one failure are those of the last.
    resolved: HashMap<Address<'static>, Vec<Frame>>,
}

impl Stacks {
    pub fn new(project: &Project, built: &Built, fixture: PathBuf) -> Self {
        Self {
            fixture,
            symbols: Symbols::default(),
            sources: Sources::new(project, built),
            resolved: HashMap::new(),
        }
    }

    /// Names a source file from the project's root, as reports do.
    pub fn rebase(&self, file: &mut String) {
        self.sources.rebase(file);
    }

    pub fn locate_in(&mut self, result: &mut TestResult) {
        self.rebase(&mut result.file);
        let test = (!result.file.is_empty()).then(|| Place {
            file: result.file.clone(),
            line: result.line,
        });
        for finding in result.failures.iter_mut().chain(&mut result.warnings) {
            self.locate(finding, test.as_ref());
        }
    }

    /// `test` is the place of its test, for a failure in other code that has no frame of the user's.
    pub fn locate(&mut self, failure: &mut Failure, test: Option<&Place>) {
        self.rebase(&mut failure.file);
        let (first_place, has_place) = (failure.place(), !failure.file.is_empty());
        let raw = *failure.trace.raw.take().unwrap_or_default();
        let mut stack = self.own_frames(raw.frames);
        let freed_by = self.own_frames(raw.freed_by).into_iter().next();
        let mut raised_at = failure.trace.raised_at.take();
        raised_at
            .iter_mut()
            .for_each(|place| self.rebase(&mut place.file));
        let raised_at = raised_at.or((has_place && !raw.is_vague).then(|| first_place.clone()));

        let exact = raised_at.clone().filter(|place| self.sources.is_own(place));
        let innermost = stack.first().map(|frame| frame.place.clone());
        let of_test = test.filter(|_| has_place && !self.sources.is_own(&first_place));
        let place = exact
            .or(innermost)
            .or(of_test.cloned())
            .unwrap_or(first_place.clone());

        // Frames within a function that reports its caller's line add nothing.
        let is_there = |frame: &Frame| frame.place == place;
        stack.drain(..stack.iter().position(is_there).unwrap_or(0));
        if stack.iter().all(is_there) {
            stack.clear();
        }
        let raised_at = raised_at.filter(|raised_at| *raised_at != place);
        failure.trace = Trace {
            stack,
            raised_at: raised_at.map(|place| self.sources.shorten(place)),
            freed_at: freed_by.map(|frame| frame.place),
            raw: None,
            first_place: (first_place != place).then(|| first_place.into()),
        };
        failure.move_to(place);
    }

    fn own_frames_at(&mut self, address: Address<'static>) -> Vec<Frame> {
        let resolve = |at: &Address| {
            let frames = self
                .symbols
                .frames(&self.fixture.join(&*at.library), at.offset);
            frames
                .into_iter()
                .filter_map(|frame| self.sources.own(frame))
                .collect()
        };
        self.resolved
            .entry(address)
            .or_insert_with_key(resolve)
            .clone()
    }

    /// A recursion's frames are listed once.
    fn own_frames(&mut self, raw: Vec<RawFrame>) -> Vec<Frame> {
        let mut stack: Vec<Frame> = Vec::new();
        for frame in raw {
            let frames = match frame {
                RawFrame::Script(frame) => self.sources.own(frame).into_iter().collect(),
                RawFrame::Native(address) => self.own_frames_at(address),
            };
            for frame in frames {
                if !stack.iter().any(|known| known.place == frame.place) {
                    stack.push(frame);
                }
            }
        }
        if stack.len() > INNER_FRAMES {
            stack.drain(INNER_FRAMES..stack.len() - 1);
        }
        stack
    }
}
