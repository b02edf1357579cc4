//! Loads the scripts that hold tests, and finds the lines of those tests. A script that does not load
//! becomes an entry that fails.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::outline::Outline;
use gdextest_protocol::suites::is_gdscript;
use gdextest_protocol::test::{BrokenScript, Test};
use gdextest_protocol::trace::Trace;
use godot::classes::{FileAccess, ResourceLoader, Script};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::record;

/// The name of a broken script's entry.
const ENTRY_NAME: &str = "(script)";
pub const TEST_PREFIX: &str = "test_";

struct Source {
    outline: Outline,
    /// By class and function.
    lines: HashMap<(String, String), u32>,
}

thread_local!(static SOURCES: RefCell<HashMap<String, Rc<Source>>> = RefCell::default());

/// `file` is a `res://` path, as in all of this module.
fn source(file: &str) -> Rc<Source> {
    let read = || {
        let bytes = FileAccess::get_file_as_bytes(file);
        let outline = Outline::read(&String::from_utf8_lossy(bytes.as_slice()));
        let lines = outline.classes.iter().flat_map(|class| {
            let functions = class.functions.iter();
            functions.map(|(name, line)| ((class.path.clone(), name.clone()), *line))
        });
        let lines = lines.collect();
        Rc::new(Source { outline, lines })
    };
    let known = SOURCES.with_borrow(|sources| sources.get(file).cloned());
    known.unwrap_or_else(|| {
        let source = read();
        SOURCES.with_borrow_mut(|sources| sources.insert(file.to_owned(), Rc::clone(&source)));
        source
    })
}

/// From the Godot project's root, with the inner class if there is one.
pub fn suite_name(file: &str, class: &str) -> String {
    let path = file.trim_start_matches("res://");
    match class {
        "" => path.to_owned(),
        class => format!("{path}.{class}"),
    }
}

pub fn declares_class(file: &str, class: &str) -> bool {
    source(file).outline.class(class).is_some()
}

/// Gives its line, if it has `test_` functions and no `extends`.
pub fn baseless_class_with_tests(file: &str, class: &str) -> Option<u32> {
    let source = source(file);
    let class = source.outline.class(class)?;
    let has_tests = (class.functions.iter()).any(|(name, _)| name.starts_with(TEST_PREFIX));
    (has_tests && class.base.is_none()).then_some(class.line)
}

/// In any of its classes.
pub fn declares_function(file: &str, function: &str) -> bool {
    source(file).lines.keys().any(|(_, name)| name == function)
}

pub fn line_text(file: &str, line: u32) -> Option<String> {
    let text = FileAccess::file_exists(file).then(|| FileAccess::get_file_as_string(file))?;
    let index = (line as usize).checked_sub(1)?;
    text.to_string().lines().nth(index).map(str::to_owned)
}

pub fn awaits(file: &str) -> usize {
    source(file).outline.awaits
}

/// The files of a script and of the scripts that it extends. An inner class has none.
pub fn files_of(script: &Gd<Script>) -> Vec<String> {
    let scripts = std::iter::successors(Some(script.clone()), |script| script.get_base_script());
    let files = scripts.map(|script| script.get_path().to_string());
    files.filter(|file| is_gdscript(file)).collect()
}

/// Where a function of a class in `file` is declared. `bases` are the files that it may be inherited from.
pub fn find_function(
    file: &str,
    class: &str,
    function: &str,
    bases: &[String],
) -> Option<(String, u32)> {
    let find = |file: &str, class: &str| {
        let line = *source(file)
            .lines
            .get(&(class.to_owned(), function.to_owned()))?;
        Some((file.to_owned(), line))
    };
    find(file, class).or_else(|| bases.iter().find_map(|base| find(base, "")))
}

/// The same, or else where the class is declared.
pub fn declaration(file: &str, class: &str, function: &str, bases: &[String]) -> (String, u32) {
    find_function(file, class, function, bases).unwrap_or_else(|| {
        let line = source(file)
            .outline
            .class(class)
            .map_or(1, |class| class.line);
        (file.to_owned(), line)
    })
}

/// `load` may be another framework's own way to load the file.
pub fn load(file: &str, load: impl FnOnce()) -> Result<Gd<Script>, Box<Test>> {
    record::open();
    load();
    let script = ResourceLoader::singleton().load(file);
    let script = script.and_then(|script| script.try_cast::<Script>().ok());
    let mut errors = record::take_errors();
    match script {
        Some(script) if is_whole(&script) => {
            errors
                .iter()
                .map(Failure::labelled)
                .for_each(record::report);
            return Ok(script);
        }
        // Something else had loaded it before, and met the errors.
        Some(mut script) if errors.is_empty() => {
            record::open();
            script.reload();
            errors = record::take_errors();
        }
        _ => {}
    }
    Err(broken(file, errors))
}

/// The editor says of every script that is no tool that it cannot be instanced.
fn is_whole(script: &Gd<Script>) -> bool {
    let has_base = !script.get_instance_base_type().is_empty();
    has_base && (script.can_instantiate() || script.is_abstract() || is_editor_hint())
}

/// The entry for a script whose tests cannot be listed, because of these errors or failed checks.
pub fn broken(file: &str, errors: Vec<Failure>) -> Box<Test> {
    let logged = errors.iter().map(|error| error.message.clone()).collect();
    // After a parse error, the engine also says that the load has failed, and where it was asked for.
    let is_parse_error = |error: &Failure| error.message.starts_with("Parse Error");
    let has_parse_error = errors.iter().any(is_parse_error);
    let causes = errors
        .into_iter()
        .filter(|error| is_parse_error(error) || !has_parse_error);
    let mut failures: Vec<Failure> = causes
        .map(|error| Failure {
            kind: Kind::Check,
            ..error.with(Trace::default())
        })
        .collect();
    if !failures
        .iter()
        .any(|failure| failure.file == file && failure.line > 0)
    {
        failures.push(Failure::at(
            Kind::Check,
            file,
            1,
            "this script's tests could not be listed",
        ));
    }
    let source = source(file);
    let tests = source.outline.classes.iter().flat_map(|class| {
        let names = class
            .functions
            .iter()
            .filter(|(name, _)| name.starts_with(TEST_PREFIX));
        names.map(|(name, _)| (suite_name(file, &class.path), name.clone()))
    });
    Box::new(Test {
        suite: suite_name(file, ""),
        name: ENTRY_NAME.to_owned(),
        file: file.to_owned(),
        line: 1,
        broken: Some(Box::new(BrokenScript {
            failures,
            logged,
            tests: tests.collect(),
        })),
        ..Test::default()
    })
}
