//! Finds the tests of GDScript suites, with their options and cases.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::suites::{SUITE_CLASS, SUITE_SCRIPT};
use gdextest_protocol::test::{Allow, Isolate, Test};
use godot::classes::Script;
use godot::prelude::*;

use crate::record;
use crate::script_loading::{self, TEST_PREFIX};

/// Other frameworks call these, so their authors would expect it here too. Each comes with ours.
const FOREIGN_HOOKS: [(&str, &str); 4] = [
    ("before_all", "before_run"),
    ("after_all", "after_run"),
    ("before_test", "before_each"),
    ("after_test", "after_each"),
];

/// A script, or an inner class of one, that has tests.
pub struct Suite {
    script: Gd<Script>,
    file: String,
    class: String,
    /// Those of the script and of all that it extends.
    pub files: Arc<[String]>,
}

pub struct Case {
    pub suite: Rc<Suite>,
    pub method: String,
    pub arguments: VarArray,
}

#[derive(Default)]
pub struct ScriptTests {
    pub suites: Vec<Rc<Suite>>,
    /// One for each listed test. A broken script's entry has none.
    pub cases: Vec<Option<Case>>,
}

impl ScriptTests {
    pub fn list(paths: &[String]) -> (Self, Vec<Test>) {
        let (mut all, mut tests) = (Self::default(), Vec::new());
        for file in paths.iter().map(|path| format!("res://{path}")) {
            let found = script_loading::load(&file, || {}).and_then(|script| {
                let found = tests_of_script(&file, script);
                found.map_err(|errors| script_loading::broken(&file, errors))
            });
            match found {
                Ok(found) => {
                    for (test, case) in found {
                        if !all
                            .suites
                            .last()
                            .is_some_and(|last| Rc::ptr_eq(last, &case.suite))
                        {
                            all.suites.push(Rc::clone(&case.suite));
                        }
                        tests.push(test);
                        all.cases.push(Some(case));
                    }
                }
                Err(entry) => {
                    tests.push(*entry);
                    all.cases.push(None);
                }
            }
        }
        (all, tests)
    }
}

fn tests_of_script(file: &str, script: Gd<Script>) -> Result<Vec<(Test, Case)>, Vec<Failure>> {
    let (mut found, mut classes) = (Vec::new(), vec![(String::new(), script)]);
    while let Some((class, script)) = classes.pop() {
        for (name, constant) in script.clone().get_script_constant_map().iter_shared() {
            let path = format!("{class}.{name}").trim_start_matches('.').to_owned();
            if script_loading::declares_class(file, &path) {
                classes.extend(constant.try_to().ok().map(|inner| (path, inner)));
            }
        }
        let mut files = script_loading::files_of(&script);
        let is_suite = files.pop().is_some_and(|base| base.ends_with(SUITE_SCRIPT));
        let is_named_so = class
            .rsplit('.')
            .next()
            .is_some_and(|name| name.starts_with("Test"));
        if let Some(line) =
            script_loading::baseless_class_with_tests(file, &class).filter(|_| is_named_so)
        {
            let message = format!(
                "the tests of `{class}` cannot run: write `extends {SUITE_CLASS}` after its name"
            );
            return Err(vec![Failure::at(Kind::Check, file, line, message)]);
        }
        if is_suite && !script.is_abstract() {
            files.insert(0, file.to_owned());
            let (file, files) = (file.to_owned(), files.into());
            found.extend(
                Rc::new(Suite {
                    script,
                    file,
                    class,
                    files,
                })
                .tests()?,
            );
        }
    }
    found.sort_by_key(|(test, _)| (test.file == file, test.line));
    Ok(found)
}

impl Suite {
    pub fn instantiate(&self) -> Option<Gd<Object>> {
        let instance = self.script.clone().try_call("new", &[]);
        instance.ok()?.try_to().ok()
    }

    pub fn overrides(&self, hook: &str) -> bool {
        let mut files = self.files.iter();
        files.any(|file| script_loading::declares_function(file, hook))
    }

    /// A failure at the line that declares one of its methods.
    pub fn failure(&self, method: &str, message: impl Into<String>) -> Failure {
        let (file, line) =
            script_loading::declaration(&self.file, &self.class, method, &self.files);
        Failure::at(Kind::Check, file, line, message)
    }

    /// What `configure` has said, by the name of each test. The empty name stands for all of them.
    fn options(&self) -> Result<VarDictionary, Vec<Failure>> {
        record::open();
        let options = self.instantiate().and_then(|mut instance| {
            let has_ended = instance
                .try_call("configure", &[])
                .is_ok_and(|state| state.is_nil());
            let options = instance
                .get("_gdextest_options")
                .try_to::<AnyDictionary>()
                .ok();
            instance.free();
            options
                .filter(|_| has_ended)
                .map(|options| options.iter_shared().collect())
        });
        let mut errors = record::take_errors();
        if options.is_none() {
            let message = "`_init` and `configure` must take no arguments, and cannot await";
            errors.push(self.failure("configure", message));
        }
        options.filter(|_| errors.is_empty()).ok_or(errors)
    }

    fn tests(self: Rc<Self>) -> Result<Vec<(Test, Case)>, Vec<Failure>> {
        let methods = self.script.clone().get_script_method_list();
        let mut seen = HashSet::new();
        let names = methods
            .iter_shared()
            .map(|method| method.get_or_nil("name").to_string());
        let mut names: Vec<String> = names.filter(|name| seen.insert(name.clone())).collect();
        if let Some(name) = names.iter().find(|name| is_misnamed_test(name)) {
            let message =
                format!("gdextest never calls `{name}`; a test's name starts with `{TEST_PREFIX}`");
            return Err(vec![self.failure(name, message)]);
        }
        names.retain(|name| name.starts_with(TEST_PREFIX));
        if names.is_empty() {
            return Ok(Vec::new());
        }
        if let Some((foreign, ours)) = FOREIGN_HOOKS.iter().find(|(name, _)| seen.contains(*name)) {
            let message = format!("gdextest never calls `{foreign}`; its own hook is `{ours}`");
            return Err(vec![self.failure(foreign, message)]);
        }
        let options = self.options()?;
        let of = |name: &str| {
            options
                .get(&StringName::from(name))?
                .try_to::<Gd<Object>>()
                .ok()
        };
        let (of_all, mut found) = (of(""), Vec::new());
        for method in names {
            let Failure { file, line, .. } = self.failure(&method, "");
            let mut test = Test {
                suite: script_loading::suite_name(&self.file, &self.class),
                name: method.clone(),
                file,
                line,
                ..Test::default()
            };
            let mut cases = Variant::nil();
            for options in of_all.iter().chain(&of(&method)) {
                apply(options, &mut test);
                cases = Some(options.get("cases"))
                    .filter(|own| !own.is_nil())
                    .unwrap_or(cases);
            }
            let refuse = || vec![self.failure(&method, BAD_CASES)];
            for (suffix, arguments) in read_cases(&cases).ok_or_else(refuse)? {
                let case = Case {
                    suite: Rc::clone(&self),
                    method: method.clone(),
                    arguments,
                };
                let name = format!("{method}{suffix}");
                found.push((
                    Test {
                        name,
                        ..test.clone()
                    },
                    case,
                ));
            }
        }
        Ok(found)
    }
}

/// As in `testJump` and `Test_jump`.
fn is_misnamed_test(name: &str) -> bool {
    let Some((start, rest)) = name.split_at_checked("test".len()) else {
        return false;
    };
    let begins_word = rest.starts_with(|letter: char| letter == '_' || letter.is_uppercase());
    start.eq_ignore_ascii_case("test") && begins_word && !name.starts_with(TEST_PREFIX)
}

const BAD_CASES: &str =
    "`cases` must be a Dictionary or an Array that holds one or more Arrays of arguments";

/// Each with what it adds to the test's name.
fn read_cases(cases: &Variant) -> Option<Vec<(String, VarArray)>> {
    let named: Vec<(String, Variant)> = match cases.get_type() {
        VariantType::NIL => return Some(vec![(String::new(), VarArray::new())]),
        VariantType::ARRAY => {
            let cases = cases.try_to::<AnyArray>().ok()?;
            (0..)
                .map(|number: u32| number.to_string())
                .zip(cases.iter_shared())
                .collect()
        }
        _ => {
            let cases = cases.try_to::<AnyDictionary>().ok()?;
            cases
                .iter_shared()
                .map(|(name, case)| (name.to_string(), case))
                .collect()
        }
    };
    let read = |(name, case): &(String, Variant)| {
        let arguments = case.try_to::<AnyArray>().ok()?;
        Some((format!("/{name}"), arguments.iter_shared().collect()))
    };
    named
        .iter()
        .map(read)
        .collect::<Option<Vec<_>>>()
        .filter(|cases| !cases.is_empty())
}

fn apply(options: &Gd<Object>, test: &mut Test) {
    let is_on = |name| options.get(name).booleanize();
    let tags = options
        .get("tags")
        .try_to::<PackedStringArray>()
        .unwrap_or_default();
    test.tags
        .extend(tags.as_slice().iter().map(ToString::to_string));
    let seconds = options.get("timeout").try_to::<f64>().unwrap_or_default();
    if seconds > 0.0 {
        test.timeout_ms = Some((seconds * 1000.0).ceil() as u64);
    }
    if is_on("ignore") {
        test.ignored = Some(options.get("ignore").to_string());
    }
    test.real_time |= is_on("real_time");
    test.alone |= is_on("alone");
    test.isolate = (is_on("isolate").then_some(Isolate::Test))
        .or(test.isolate)
        .or(is_on("isolate_suite").then_some(Isolate::Suite));
    test.allow = Allow {
        errors: test.allow.errors || is_on("allow_errors"),
        panics: test.allow.panics || is_on("allow_panics"),
        leaks: test.allow.leaks || is_on("allow_leaks"),
    };
}
