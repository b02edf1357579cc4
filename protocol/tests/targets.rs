//! Selecting tests by file, by line and by Rust path.

use gdextest_protocol::extent::{Language, declaring_lines};
use gdextest_protocol::select::Selection;
use gdextest_protocol::target::{FileTarget, plain_path, split_line};
use gdextest_protocol::test::Test;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Pieces of a source file. A piece with `<>` is a test, declared on that line, to which all its lines belong.
const RUST: &[&str] = &[
    "#[gdextest::test] <>\nfn a() {\n    if true {\n    }\n\n}",
    "#[gdextest::test] fn a() {} <>",
    "/// A } in a comment.\n#[cfg(unix)]\n#[gdextest::test(cases( <>\n    one(A { b: [1; 2] }),\n))]\n// More.\nasync fn a(\n    b: A,\n) -> R\n{\n}",
    "/** One\n\ntwo */\n#[gdextest::test] <>\nfn é<'a>(b: &'a A) {\n    ['}', '\\'', '\"', 'é'];\n    'outer: loop { \"}\\\"\n}\" }\n}",
    "#[gdextest::test] <>\nfn a() {\n    r#\"\"}\n\"#; r\"\\\";\n    /* /* } */ }\n */ r#type();\n}",
    "make_tests! { <>\n    a,\n    b,\n}",
    "make_tests!( <>\n    a\n);",
    "fn helper() {\n    a();\n}",
    "use a::{\n    b,\n};",
    "#![allow(unused)]",
    "//! About the module.",
    "// Far above.\n",
    "const A: u8 = 1; // Beside.",
];
const CPP: &[&str] = &[
    "GDEX_TEST(a, b) { <>\n    for (;;) {\n    }\n\n}",
    "// About it.\nGDEX_TEST_T(a,\n    b, TAG) <>\n{\n    f(1'000, '}', u8'{', \"}\");\n}",
    "GDEX_TEST(a, b) { <>\n#if A // {\n    R\"x()\"\n})x\";\n#endif\n    /* /* } */\n}",
    "MAKE_TESTS(a, <>\n    b)",
    "static void helper() {\n}",
    "struct A {\n    int b;\n};",
    "#include \"a.h\"",
    "#define OPEN \\\n    {",
    "#define A 1 /* One\n{ two */",
    "// Far above.\n",
];
const GDSCRIPT: &[&str] = &[
    "func test_a(): <>\n\tvar b = func():\n\t\tpass\n\n# Switched off.\n\tpass",
    "func test_a(): pass <>",
    "## About it.\n@warning_ignore(\"a\")\nfunc test_a(b, test_parameters := [ <>\n[1],\n]) -> void:\n\tpass\n\t# The end.",
    "func test_é(): <>\n\tprint(\"\"\"\nfunc b():\n\"\"\")",
    "static func helper():\n\tpass",
    "@onready var a = [\n\t1,\n]",
    "const A = 1",
    "",
    "# Far above.\n",
];

/// The lines, out of `declared`, of the tests that a line selects.
fn selected(source: &str, language: Language, line: u32, declared: &[u32]) -> Vec<u32> {
    let lines = declaring_lines(source, language, line);
    let is_selected = |test: &u32| lines.iter().any(|lines| lines.contains(test));
    declared.iter().copied().filter(is_selected).collect()
}

fn test(suite: &str, name: &str, file: &str) -> Test {
    Test {
        suite: suite.into(),
        name: name.into(),
        file: file.into(),
        ..Test::default()
    }
}

fn ids(selection: &Selection, tests: &[Test]) -> String {
    let order = selection.apply(tests).order;
    let ids: Vec<String> = order.iter().map(|&index| tests[index].id()).collect();
    ids.join(" ")
}

#[test]
fn rust_paths() {
    let tests = [
        test("game", "top", ""),
        test("a::b", "c", ""),
        test("a::b", "c2", ""),
        test("a::b", "d/one", ""),
        test("a::b", "d/two", ""),
        test("x::a::b", "c", ""),
        test("r#type", "match", ""),
        test("game::inner", "e", ""),
    ];
    for (word, expected) in [
        ("a::b::c", "a::b.c"),
        ("crate::a::b::c", "a::b.c"),
        ("game::a::b::c", "a::b.c"),
        ("a::b::d", "a::b.d/one a::b.d/two"),
        ("a::b::d/two", "a::b.d/two"),
        ("crate::x", "x::a::b.c"),
        ("crate::top", "game.top"),
        ("game::top", "game.top"),
        ("r#type::r#match", "r#type.match"),
        ("game::inner::e", "game::inner.e"),
        ("game::game::inner::e", "game::inner.e"),
        ("other::a::b::c", ""),
        ("b::c", ""),
        ("crate::", ""),
        ("crate", ""),
    ] {
        let selection = Selection {
            fragments: vec![word.into()],
            crate_name: "game".into(),
            ..Selection::default()
        };
        assert_eq!(ids(&selection, &tests), expected, "{word}");
    }
}

#[test]
fn a_file_is_known_however_the_compiler_spelled_it() {
    let tests = [
        test("s", "plain", "tests/a.cpp"),
        test("s", "odd", r".\src\..\tests\a.cpp"),
        test("s", "other", "other/tests/a.cpp"),
        test("s", "above", "../tests/a.cpp"),
    ];
    let selection = Selection {
        fragments: vec!["a.cpp".into()],
        files: vec![FileTarget {
            names: vec!["tests/a.cpp".into()],
            ..FileTarget::default()
        }],
        ..Selection::default()
    };
    assert_eq!(ids(&selection, &tests), "s.plain s.odd");
    assert_eq!(plain_path("res://a/../b.gd"), "res://b.gd");
}

#[test]
fn the_line_that_opens_a_group_selects_its_tests() {
    for (language, source) in [
        (
            Language::Rust,
            "mod a {\n#[test] fn b() {}\nfn helper() {}\n#[test] fn c() {}\n}\n#[test] fn d() {}",
        ),
        (
            Language::Cpp,
            "namespace {\nT(a, b) {}\nvoid helper() {}\nT(a, c) {}\n}\nT(a, d) {}",
        ),
        (
            Language::GdScript,
            "class A:\n\tfunc test_b(): pass\n\tfunc helper(): pass\n\tfunc test_c(): pass\n\nfunc test_d(): pass",
        ),
    ] {
        let found = [1, 2, 3, 4, 5, 6].map(|line| selected(source, language, line, &[2, 4, 6]));
        let expected: [&[u32]; 6] = [&[2, 4], &[2], &[], &[4], &[], &[6]];
        assert_eq!(found, expected, "{language:?}");
    }
}

fn files() -> impl Strategy<Value = (Language, Vec<&'static str>)> {
    let languages = vec![
        (Language::Rust, RUST),
        (Language::Cpp, CPP),
        (Language::GdScript, GDSCRIPT),
    ];
    prop::sample::select(languages).prop_flat_map(|(language, pieces)| {
        let pieces = prop::collection::vec(prop::sample::select(pieces), 1..7);
        (Just(language), pieces)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(600) })]

    #[test]
    fn a_line_selects_exactly_the_test_that_it_is_in((language, pieces) in files(), from_windows: bool) {
        // For each line from 0 to past the end, the line that declares its test.
        let mut owners = vec![None];
        for piece in &pieces {
            let declared = piece.split('\n').position(|line| line.contains("<>"));
            let owner = declared.map(|offset| (owners.len() + offset) as u32);
            owners.extend(piece.split('\n').map(|_| owner));
        }
        owners.extend([None, None]);
        let mut declared: Vec<u32> = owners.iter().flatten().copied().collect();
        declared.dedup();
        let mut source = pieces.join("\n").replace(" <>", "") + "\n";
        if from_windows {
            source = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        }
        for (line, owner) in (0..).zip(owners) {
            let found = selected(&source, language, line, &declared);
            prop_assert_eq!(found, Vec::from_iter(owner), "line {} of\n{}", line, source);
        }
    }

    #[test]
    fn any_text_is_read(source in r##"([{}()\[\];'"\\#/*@\n\t é1rR]|func a|class b|r#|R"){0,40}"##, line in 0..9u32) {
        for language in [Language::Rust, Language::Cpp, Language::GdScript] {
            let last = source.split('\n').count() as u32;
            for lines in declaring_lines(&source, language, line) {
                prop_assert!(1 <= *lines.start() && *lines.start() <= line && *lines.end() <= last);
            }
        }
    }

    #[test]
    fn a_place_gives_back_its_file_and_line(
        file in r"(C:\\|c:/|res://|/)?[a é1:/]{0,6}\.(rs|gd)",
        line: u32,
        rest in "(:[0-9]{1,3})?:?",
    ) {
        prop_assert_eq!(split_line(&file), (file.as_str(), None));
        let word = format!("{file}:{line}{rest}");
        prop_assert_eq!(split_line(&word), (file.as_str(), Some(line)));
    }

    #[test]
    fn text_selects_the_ids_that_contain_it_and_adds_only_what_its_path_names(
        word in "(a|b|::|\\.){1,5}",
        names in prop::collection::vec(("[ab]{1,2}(::[ab]{1,2}){0,2}", "[ab]{1,2}"), 1..9),
    ) {
        let tests: Vec<Test> = names.iter().map(|(suite, name)| test(suite, name, "")).collect();
        let selection = Selection { fragments: vec![word.clone()], crate_name: "game".into(), ..Selection::default() };
        let is_meant = |test: &Test| test.id().contains(&word) || test.id().replace('.', "::") == word;
        let expected: Vec<usize> = (0..tests.len()).filter(|&index| is_meant(&tests[index])).collect();
        prop_assert_eq!(selection.apply(&tests).order, expected);
    }
}
