//! The rules of the code's layout, which the compiler does not enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;

type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

const CRATES: [&str; 12] = [
    "cli",
    "fixture",
    "godot-fetch",
    "protocol",
    "report",
    "runner",
    "runtime",
    "screenshot",
    "supervisor",
    "verdict",
    "web/client",
    "web/runner",
];

fn sources(folder: &str) -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../{folder}/src"));
    let files = walkdir::WalkDir::new(&root).into_iter().flatten();
    files
        .filter(|file| {
            !file.path().starts_with(root.join("os")) && !file.path().starts_with(root.join("bin"))
        })
        .filter(|file| file.path().extension().is_some_and(|end| end == "rs"))
        .map(|file| {
            let path = file.path().strip_prefix(&root).unwrap().with_extension("");
            let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
            let module = names.filter(|name| !["mod", "lib", "main"].contains(&name.as_str()));
            let text = std::fs::read_to_string(file.path()).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().to_owned();
            (module.collect(), code)
        })
        .collect()
}

/// For each module, the siblings that it or a module inside it names.
fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let path = Regex::new(r"\b(crate|super)::(\{[^;]*\}|[\w:]+)").unwrap();
    let mut imports = Imports::new();
    for (module, code) in sources {
        for found in path.captures_iter(code) {
            let base = match &found[1] {
                "crate" => &[][..],
                _ => &module[..module.len() - 1],
            };
            for item in found[2].trim_matches(['{', '}']).split(',') {
                let names = item.trim().split("::").map(str::to_owned);
                let mut named: Module = base.iter().cloned().chain(names).collect();
                // What the parent exports under this name counts as the module that it comes from.
                let export = format!(
                    r"pub use (\w+)::[^;]*\b{}\b",
                    named[base.len()].replace('{', "")
                );
                if let Some(from) = Regex::new(&export).unwrap().captures(&sources[base]) {
                    named[base.len()] = from[1].to_owned();
                }
                let shared = module.iter().zip(&named).take_while(|(a, b)| a == b);
                let depth = shared.count();
                if let (Some(from), Some(to)) = (module.get(..=depth), named.get(..=depth))
                    && sources.contains_key(to)
                {
                    imports
                        .entry(from.to_vec())
                        .or_default()
                        .insert(to.to_vec());
                }
            }
        }
    }
    imports
}

/// Takes away the modules that import nothing, until only those that lead into a circle are left.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let left: BTreeSet<Module> = imports.keys().cloned().collect();
        imports.retain(|_, named| !named.is_disjoint(&left));
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for folder in CRATES {
        assert_eq!(circles(imports(&sources(folder))), [].into(), "in {folder}");
    }
    let module = |name: &str| name.split('/').map(str::to_owned).collect::<Module>();
    let planted = [
        (Module::new(), "pub use b::Error;".to_owned()),
        (module("a"), String::new()),
        (module("a/inner"), "use crate::{Error, Other};".to_owned()),
        (module("b"), "use super::a::Thing;".to_owned()),
    ];
    assert_eq!(circles(imports(&planted.into())).len(), 2);
}

#[test]
fn the_verdict_has_no_process_file_clock_or_thread() {
    let impure = Regex::new(r"\bstd::(process|fs|io|net|env|thread)\b|Instant|SystemTime").unwrap();
    let uses = |folder| sources(folder).values().any(|code| impure.is_match(code));
    assert!(!uses("verdict"));
    assert!(uses("supervisor"));
}
