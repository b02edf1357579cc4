//! Remembers which tests render. Tags are known only once a headless engine has listed the tests, and
//! by then an engine that draws could have loaded its renderer. A wrong guess costs only that work.

use std::path::PathBuf;

use gdextest_protocol::event::PlannedTest;
use gdextest_protocol::select::Selection;
use gdextest_protocol::test::Test;

use super::prepare::Prepared;
use crate::files::{read_note, write_note};

pub struct RenderNote {
    file: PathBuf,
    tests: Vec<Test>,
}

impl RenderNote {
    pub fn read(prepared: &Prepared) -> Self {
        let file = prepared
            .environment
            .scratch
            .with_file_name("render-tests.json");
        let tests = read_note(&file).unwrap_or_default();
        Self { file, tests }
    }

    pub fn has_any_of(&self, selection: &Selection) -> bool {
        !selection.apply(&self.tests).order.is_empty()
    }

    /// `rendering` are those of the tests of this selection that render.
    pub fn renew(&self, selection: &Selection, rendering: &[PlannedTest]) {
        let selected = selection.apply(&self.tests).order;
        if selected.is_empty() && rendering.is_empty() {
            return;
        }
        let mut tests: Vec<Option<Test>> = self.tests.iter().cloned().map(Some).collect();
        selected.into_iter().for_each(|index| tests[index] = None);
        let planned = rendering.iter().cloned().map(
            |PlannedTest {
                 suite,
                 name,
                 file,
                 line,
                 tags,
             }| Test {
                suite,
                name,
                file,
                line,
                tags,
                ..Test::default()
            },
        );
        let mut tests: Vec<Test> = planned.chain(tests.into_iter().flatten()).collect();
        tests.sort_by_cached_key(Test::id);
        tests.dedup_by_key(|test| test.id());
        // Without the note, the next run is only slower.
        let _ = write_note(&self.file, &tests);
    }
}
