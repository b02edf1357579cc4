//! Finds the lines of a C++ file that coverage leaves out, from its text alone.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Comments and literals, in which a brace means nothing.
static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = r#"//[^\n]*|/\*(?s:.*?)\*/|R"\w*\((?s:.*?)\)\w*"|"(?:\\(?s:.)|[^"\\\n])*"|\b\d[\w']*|'(?:\\.|[^'\\\n])*'"#;
    Regex::new(kinds).expect("the pattern is fixed")
});

/// Tests, what only the test build has, and lone braces. GCC counts a closing brace as a line when
/// an exception could leave through it, so no test could run them all.
pub fn left_out(file_name: &str, text: &str) -> Vec<RangeInclusive<usize>> {
    let blank = |found: &Captures| found[0].replace(|letter| letter != '\n', " ");
    let code = NOT_CODE.replace_all(text.trim_start_matches('\u{feff}'), blank);
    let lines: Vec<&str> = code.lines().map(str::trim).collect();
    let mut ranges = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let rest = &lines[index..];
        let length = if line.starts_with("GDEX_") {
            // The name alone would not do: `hit_test.cpp` may well be part of a game.
            if file_name.to_lowercase().contains("test") {
                return vec![1..=usize::MAX];
            }
            end_of_body(rest)
        } else if opens_test_section(line) {
            end_of_section(rest)
        } else {
            matches!(*line, "{" | "}" | "};").then_some(0)
        };
        ranges.extend(length.map(|length| index + 1..=index + 1 + length));
    }
    ranges
}

/// Without spaces, and without the `#`.
fn directive(line: &str) -> Option<String> {
    Some(line.strip_prefix('#')?.replace([' ', '\t', '(', ')'], ""))
}

fn opens_test_section(line: &str) -> bool {
    let is_test = |word: String| {
        let name = word.strip_suffix("GDEXTEST_ENABLED");
        matches!(name, Some("if" | "ifdef" | "ifdefined"))
    };
    directive(line).is_some_and(is_test)
}

fn end_of_section(lines: &[&str]) -> Option<usize> {
    let mut depth = 0;
    lines.iter().position(|line| {
        let word = directive(line).unwrap_or_default();
        depth += i32::from(word.starts_with("if")) - i32::from(word.starts_with("endif"));
        depth == 0 || depth == 1 && word.starts_with("el")
    })
}

/// The macro's arguments may hold braces too.
fn end_of_body(lines: &[&str]) -> Option<usize> {
    let mut depth = 0;
    lines.iter().position(|line| {
        line.chars().any(|letter| {
            depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
            depth == 0 && (letter == '}' || letter == ';')
        })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(14),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn exactly_the_tests_are_left_out(pieces in prop::collection::vec(0..8usize, 0..12), crlf: bool) {
            let kinds = [
                ("int f() { return 1'000 + '{'; }", false),
                ("/*\nGDEX_TEST(a, b) { */", false),
                ("auto s = R\"x(\n#ifdef GDEXTEST_ENABLED\n\" {)x\";", false),
                ("#ifndef GDEXTEST_ENABLED\nint g();\n#endif", false),
                ("GDEX_TEST(a, b) {\n  f(\"}\\\"\", '}'); // }\n  if (1) {} \n  f();\n}", true),
                ("  GDEX_TEST_T(a, b, {1})\n{ f(); }", true),
                ("# if defined(GDEXTEST_ENABLED)\n#if A\n#else\n#endif\nint h();\n#endif", true),
                ("#ifdef GDEXTEST_ENABLED\nint h();\n#else", true),
            ];
            let lines = pieces.iter().flat_map(|&kind| kinds[kind].0.lines().map(move |line| (line, kinds[kind].1)));
            let (lines, expected): (Vec<_>, Vec<_>) = lines.unzip();
            let ranges = left_out("a.cpp", &lines.join(if crlf { "\r\n" } else { "\n" }));
            let found = (1..=lines.len()).map(|line| ranges.iter().any(|range| range.contains(&line)));
            prop_assert_eq!(found.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_file_is_left_out_whole_only_if_it_also_holds_a_test() {
        assert_eq!(left_out("hit_test.cpp", "int f();"), []);
        let whole = left_out("hit_test.cpp", "int f();\nGDEX_TEST(a, b) {}");
        assert_eq!(whole, [1..=usize::MAX]);
    }
}
