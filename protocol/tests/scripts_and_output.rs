//! The outline of a script, and the check of a program's output, on generated inputs.

use gdextest_protocol::outline::{Base, Outline};
use gdextest_protocol::program::{OutputCheck, WantedOutput};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Lines that declare nothing, whatever they seem to say.
const NOISE: [&str; 7] = [
    "",
    "# func test_no(): extends Node",
    "var a = \"func test_no():\\\" class No:\"",
    "var b = \"\"\"\nfunc test_no():\n\"\"\"",
    "var c = func no(): pass",
    "const D = 'é#' + \\\n  'class No:'",
    "signal extends_it",
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn an_outline_has_what_was_declared(
        parts in prop::collection::vec((any::<bool>(), 0..NOISE.len()), 0..12),
        indent in prop::sample::select(vec!["\t", "  ", "    "]),
        is_from_windows: bool,
    ) {
        let mut source = String::from("@tool\nclass_name Mine extends \"res://a b.gd\"\n");
        let mut expected = Vec::new();
        for (number, &(is_inner, noise)) in parts.iter().enumerate() {
            source += &format!("{}\n", NOISE[noise]);
            let (class, margin) = if is_inner { (format!("In{number}"), indent) } else { (String::new(), "") };
            if is_inner {
                source += &format!("class {class}:\n{indent}extends Base.Inner\n");
            }
            expected.push((class, format!("test_{number}"), source.lines().count() as u32 + 1));
            source += &format!("{margin}static func test_{number}(\n{margin}{indent}a,\n{margin}):\n{margin}{indent}await a\n");
        }
        if is_from_windows {
            source = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        }
        let outline = Outline::read(&source);
        let functions = outline.classes.iter().flat_map(|class| {
            class.functions.iter().map(|(name, line)| (class.path.clone(), name.clone(), *line))
        });
        let mut functions: Vec<_> = functions.collect();
        functions.sort_by_key(|(.., line)| *line);
        prop_assert_eq!(functions, expected);
        prop_assert_eq!((outline.class_name.as_deref(), outline.awaits), (Some("Mine"), parts.len()));
        prop_assert_eq!(&outline.classes[0].base, &Some(Base::File("res://a b.gd".to_owned())));
        prop_assert!(outline.classes[1..].iter().all(|class| class.base == Some(Base::Name("Base.Inner".to_owned()))));
    }

    #[test]
    fn any_text_has_an_outline(source in "(func |class |extends |a|é|'|\"|\"\"\"|\\\\|#|\n|\t|:){0,40}") {
        let lines = source.lines().count() as u32;
        for class in Outline::read(&source).classes {
            prop_assert!(class.functions.iter().all(|(_, line)| (1..=lines).contains(line)));
        }
    }

    #[test]
    fn output_is_judged_alike_in_any_pieces(
        pieces in prop::collection::vec("[abé\n]{0,5}", 0..8),
        text in "[abé\n]{1,3}",
        stored in "[abé\n]{0,4}",
        is_stored_right: bool,
    ) {
        let whole = pieces.concat();
        let failures = |wanted: WantedOutput| {
            let mut check = OutputCheck::new(&wanted);
            pieces.iter().for_each(|piece| check.add(piece));
            check.finish().len()
        };
        let (texts, is_printed) = (vec![text.clone()], whole.contains(&text));
        prop_assert_eq!(failures(WantedOutput { prints: texts.clone(), ..WantedOutput::default() }), usize::from(!is_printed));
        prop_assert_eq!(failures(WantedOutput { never_prints: texts, ..WantedOutput::default() }), usize::from(is_printed));
        let stored = if is_stored_right { whole.clone() } else { stored };
        let differs = stored.trim() != whole.trim();
        let expected = Some((String::new(), stored));
        prop_assert_eq!(failures(WantedOutput { expected, ..WantedOutput::default() }), usize::from(differs));
    }
}
