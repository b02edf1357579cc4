//! Stands between the supervisor and the reporters, and adds what takes the project's files: the user's
//! own line for each failure, hints, and the comparison of screenshots.

use gdextest_protocol::event::{Event, PlannedTest};
use gdextest_protocol::picture::Picture;
use gdextest_protocol::results::TestResult;
use gdextest_protocol::test::RENDER_TAG;
use gdextest_protocol::wire::Message;
use gdextest_report::Reporter;
use gdextest_supervisor::Listener;

use super::prepare::Prepared;
use super::render_hints::RenderHints;
use super::report_files::source_path;
use crate::Project;
use crate::screenshots::Screenshots;
use crate::stacks::Stacks;

pub struct ProjectListener<'a> {
    project: &'a Project,
    pub stacks: Stacks,
    pub screenshots: Screenshots<'a>,
    /// The planned tests that have the tag `render`, with their files as the engine names them.
    pub rendering: Vec<PlannedTest>,
    /// Missing when every test renders.
    hints: Option<RenderHints<'a>>,
    reporter: &'a mut dyn Reporter,
}

impl<'a> ProjectListener<'a> {
    pub fn new(
        project: &'a Project,
        prepared: &Prepared,
        updates_snapshots: bool,
        reporter: &'a mut dyn Reporter,
    ) -> Self {
        let fixture = prepared.fixture_dir.folder().to_owned();
        Self {
            project,
            stacks: Stacks::new(project, &prepared.built, fixture),
            screenshots: Screenshots::new(
                project,
                &prepared.environment.scratch,
                updates_snapshots,
            ),
            rendering: Vec::new(),
            hints: (!prepared.settings.host.mode.renders)
                .then(|| RenderHints::new(project, &prepared.suites)),
            reporter,
        }
    }

    pub fn complete(&mut self, result: &mut TestResult) {
        self.stacks.locate_in(result);
        self.hints.iter_mut().for_each(|hints| hints.add_to(result));
        self.screenshots.attachments.publish(result);
    }
}

impl Listener for ProjectListener<'_> {
    fn event(&mut self, mut event: Event) {
        if let Event::Finished { result, .. }
        | Event::Amended { result, .. }
        | Event::RunFailed { entry: result } = &mut event
        {
            self.complete(result);
        } else if let Event::Planned { tests, .. } = &mut event {
            let renders = |test: &&PlannedTest| {
                test.tags
                    .iter()
                    .any(|tag| tag.eq_ignore_ascii_case(RENDER_TAG))
            };
            self.rendering = tests.iter().filter(renders).cloned().collect();
            (tests.iter_mut()).for_each(|test| self.stacks.rebase(&mut test.file));
            self.hints
                .iter_mut()
                .for_each(|hints| hints.learn(&self.rendering));
            (self.screenshots.attachments).forget(tests.iter().map(PlannedTest::id));
        }
        self.reporter.event(&event);
    }

    fn pause(&mut self) {
        self.reporter.pause();
    }

    fn examine(&mut self, picture: Picture) -> Vec<Message> {
        self.screenshots.examine(picture, |mut file| {
            self.stacks.rebase(&mut file);
            source_path(self.project, &file)
        })
    }
}
