//! Points each failure at the innermost line of the user's own code, from the addresses that the
//! runtime has sent with it. It reads no file until there is a failure.

mod names;
mod sources;
mod symbols;

use std::path::PathBuf;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::TestResult;
use gdextest_protocol::trace::{Frame, Place, RawFrame};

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
}

impl Stacks {
    pub fn new(project: &Project, built: &Built, fixture: PathBuf) -> Self {
        Self {
            fixture,
            symbols: Symbols::default(),
            sources: Sources::new(project, built),
        }
    }

    /// Names a source file from the project's root, as reports do.
    pub fn rebase(&self, file: &mut String) {
        self.sources.rebase(file);
    }

    pub fn locate_in(&mut self, result: &mut TestResult) {
        self.sources.rebase(&mut result.file);
        let test = (!result.file.is_empty()).then_some((&result.file, result.line));
        for finding in result.failures.iter_mut().chain(&mut result.warnings) {
            self.locate(finding, test);
        }
    }

    /// `test` is the place of its test, for a failure with no frame of the user's.
    pub fn locate(&mut self, failure: &mut Failure, test: Option<(&String, u32)>) {
        self.sources.rebase(&mut failure.file);
        let raw = *failure.trace.raw.take().unwrap_or_default();
        let mut stack = self.own_frames(raw.frames);
        let mut freed_by = self.own_frames(raw.freed_by).into_iter();
        failure.trace.freed_at = freed_by.next().map(|frame| frame.place);
        let first_place = failure.place();
        let is_known = !raw.is_vague && !first_place.file.is_empty();
        let mut raised_at = failure.trace.raised_at.take();
        raised_at
            .iter_mut()
            .for_each(|place| self.sources.rebase(&mut place.file));
        let raised_at = raised_at.or(is_known.then(|| first_place.clone()));
        let innermost = stack.first().map(|frame| frame.place.clone());
        match raised_at {
            Some(place) if self.sources.is_own(&place) => failure.move_to(place),
            raised_at => {
                let may_be_anywhere = is_known
                    && matches!(
                        failure.kind,
                        Kind::Error | Kind::Panic | Kind::Check | Kind::Sanitizer
                    );
                let of_test = test.filter(|_| may_be_anywhere && first_place == failure.place());
                let of_test = of_test.map(|(file, line)| Place {
                    file: file.clone(),
                    line,
                });
                let is_own = self.sources.is_own(&first_place);
                if let Some(place) = innermost.or(of_test.filter(|_| !is_own)) {
                    failure.move_to(place);
                }
                failure.trace.raised_at = raised_at
                    .filter(|place| *place != failure.place())
                    .map(|place| self.sources.shorten(place));
            }
        }
        // Frames within a function that reports its caller's line add nothing.
        let place = failure.place();
        stack.drain(
            ..stack
                .iter()
                .position(|frame| frame.place == place)
                .unwrap_or(0),
        );
        if stack.iter().any(|frame| frame.place != place) {
            failure.trace.stack = stack;
        }
        failure.trace.first_place = (first_place != place).then(|| first_place.into());
    }

    /// A recursion's frames are listed once.
    fn own_frames(&mut self, raw: Vec<RawFrame>) -> Vec<Frame> {
        let mut stack: Vec<Frame> = Vec::new();
        for frame in raw {
            let frames = match frame {
                RawFrame::Script(frame) => vec![frame],
                RawFrame::Native(at) => {
                    (self.symbols).frames(&self.fixture.join(&*at.library), at.offset)
                }
            };
            for frame in frames
                .into_iter()
                .filter_map(|frame| self.sources.own(frame))
            {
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
