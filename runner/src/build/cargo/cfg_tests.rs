//! Finds engine tests under `cfg(test)`. The test library is built without it, and `cargo test` has
//! no engine, so nothing runs them. The compiler never sees them either, so the sources are read here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gdextest_fixture::Stamp;
use proc_macro2::{Ident, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Item, ItemFn, ItemMacro, ItemMod, LitStr, Meta, UseTree};

use super::cfg::{Condition, Holds, for_each_attribute, text_of};
use super::package::Package;
use crate::Project;
use crate::build::error::{Error, Result};
use crate::files::{read_note, relative, resolve, slashes, write_note};

const NOTE: &str = "cfg-tests.json";
const ATTRIBUTE: &str = "gdextest::test";
/// The parser recurses as deeply as the code nests.
const STACK_BYTES: usize = 64 << 20;

/// A file, a line and a function's name.
type Place = (PathBuf, usize, String);

/// The files of a search that found nothing. A missing one has no stamp, nor has one that had just changed.
#[derive(Serialize, Deserialize)]
struct Clean {
    roots: [Vec<PathBuf>; 2],
    files: BTreeMap<PathBuf, Option<Stamp>>,
}

/// Runs `work` meanwhile. Its error comes first, since code that does not compile may not parse.
pub fn check_beside<T>(
    project: &Project,
    package: &Package,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let search = thread.spawn_scoped(scope, || check(project, package))?;
        let done = work();
        let checked = search
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        done.and_then(|done| checked.map(|()| done))
    })
}

fn check(project: &Project, package: &Package) -> Result<()> {
    let note = project.build_dir().join(NOTE);
    let roots = [package.library_roots.clone(), package.test_roots.clone()];
    let is_unchanged = |(file, stamp): (&PathBuf, &Option<Stamp>)| Stamp::of(file).ok() == *stamp;
    if read_note(&note)
        .is_some_and(|clean: Clean| clean.roots == roots && clean.files.iter().all(is_unchanged))
    {
        return Ok(());
    }
    let mut found = Found::default();
    for (files, condition) in roots.iter().zip([Condition::ALWAYS, Condition::TEST]) {
        files
            .iter()
            .for_each(|file| found.add_crate(file, condition));
    }
    let tests: Vec<String> = found
        .never_run()
        .map(|(file, line, name)| {
            format!("{}:{line}: {name}", slashes(&relative(file, &project.root)))
        })
        .collect();
    if !tests.is_empty() {
        return Err(Error::UnderCfgTest(tests));
    }
    if gdextest_fixture::owned::is_ours(&project.build_dir()) {
        write_note(
            &note,
            &Clean {
                roots,
                files: found.files,
            },
        )?;
    }
    Ok(())
}

#[derive(Default)]
struct Found {
    files: BTreeMap<PathBuf, Option<Stamp>>,
    /// The files that lead to the current one, since a `#[path]` can make a circle.
    open: Vec<PathBuf>,
    in_engine: BTreeSet<Place>,
    in_cargo_test: BTreeSet<Place>,
}

impl Found {
    /// One file can be a module twice, under different conditions.
    fn never_run(&self) -> impl Iterator<Item = &Place> {
        self.in_cargo_test.difference(&self.in_engine)
    }

    fn add_crate(&mut self, root: &Path, condition: Condition) {
        let scope = Scope {
            file: root.to_owned(),
            folder: root.with_file_name(""),
            path_base: root.with_file_name(""),
            condition,
            spellings: vec![ATTRIBUTE.to_owned()],
        };
        self.add_file(scope);
    }

    fn add_file(&mut self, mut scope: Scope) {
        let stamp = Stamp::settled(&scope.file);
        self.files.insert(scope.file.clone(), stamp);
        scope.file = resolve(&scope.file);
        let text = std::fs::read_to_string(&scope.file).unwrap_or_default();
        if !self.open.contains(&scope.file)
            && let Ok(file) = syn::parse_file(&text)
        {
            self.open.push(scope.file.clone());
            scope.condition = scope.condition.and(Condition::of_item(&file.attrs));
            self.add_items(&file.items, scope);
            self.open.pop();
        }
    }

    fn add_items(&mut self, items: &[Item], mut scope: Scope) {
        for item in items {
            if let Item::Use(import) = item {
                add_spellings(&import.tree, "", &mut scope.spellings);
            }
        }
        let mut visitor = Visitor { found: self, scope };
        items.iter().for_each(|item| visitor.visit_item(item));
    }
}

#[derive(Clone)]
struct Scope {
    file: PathBuf,
    /// Where `mod name;` looks, and what `#[path]` counts from.
    folder: PathBuf,
    path_base: PathBuf,
    condition: Condition,
    /// The names that the attribute has here.
    spellings: Vec<String>,
}

fn add_spellings(tree: &UseTree, prefix: &str, spellings: &mut Vec<String>) {
    let (name, alias) = match tree {
        UseTree::Path(path) => {
            return add_spellings(&path.tree, &format!("{prefix}{}::", path.ident), spellings);
        }
        UseTree::Group(group) => {
            return group
                .items
                .iter()
                .for_each(|tree| add_spellings(tree, prefix, spellings));
        }
        UseTree::Glob(_) => return,
        UseTree::Name(name) => (&name.ident, &name.ident),
        UseTree::Rename(rename) => (&rename.ident, &rename.rename),
    };
    match format!("{prefix}{name}").as_str() {
        ATTRIBUTE => spellings.push(alias.to_string()),
        "gdextest" | "gdextest::self" => spellings.push(format!("{alias}::test")),
        _ => {}
    }
}

struct Visitor<'a> {
    found: &'a mut Found,
    scope: Scope,
}

impl Visitor<'_> {
    fn is_the_attribute(&self, attribute: &Meta) -> bool {
        let names = attribute
            .path()
            .segments
            .iter()
            .map(|name| name.ident.to_string());
        self.scope
            .spellings
            .contains(&names.collect::<Vec<_>>().join("::"))
    }

    fn add_test(&mut self, name: &Ident, condition: Condition) {
        let place = (
            self.scope.file.clone(),
            name.span().start().line,
            name.to_string(),
        );
        if condition.in_engine != Holds::No {
            self.found.in_engine.insert(place);
        } else if condition.in_cargo_test != Holds::No {
            self.found.in_cargo_test.insert(place);
        }
    }

    /// What a macro holds need not be Rust yet, so the word after the next `fn` is taken for the name.
    fn add_tests_in_macro(&mut self, tokens: TokenStream, condition: Condition) {
        let (mut is_test, mut is_name) = (false, false);
        for token in tokens {
            match token {
                TokenTree::Group(group) => match syn::parse2(group.stream()) {
                    Ok(attribute) if self.is_the_attribute(&attribute) => is_test = true,
                    _ => self.add_tests_in_macro(group.stream(), condition),
                },
                TokenTree::Ident(name) if is_name => {
                    self.add_test(&name, condition);
                    (is_test, is_name) = (false, false);
                }
                TokenTree::Ident(word) => is_name = is_test && word == "fn",
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Visitor<'_> {
    fn visit_item_fn(&mut self, function: &ItemFn) {
        let outer = self.scope.condition;
        let condition = outer.and(Condition::of_item(&function.attrs));
        for_each_attribute(&function.attrs, &mut |attribute, applies| {
            if self.is_the_attribute(attribute) {
                self.add_test(&function.sig.ident, condition.and(applies));
            }
        });
        self.scope.condition = condition;
        visit::visit_item_fn(self, function);
        self.scope.condition = outer;
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        let mut scope = self.scope.clone();
        scope.condition = scope.condition.and(Condition::of_item(&module.attrs));
        // `use super::*` brings the other spellings along, while this one is the built-in attribute again.
        scope.spellings.retain(|spelling| spelling != "test");
        let (mut paths, mut has_usual_place) = (Vec::new(), true);
        for_each_attribute(&module.attrs, &mut |attribute, applies| {
            if let Some(path) = text_of(attribute).filter(|_| attribute.path().is_ident("path")) {
                paths.push((scope.path_base.join(path), scope.condition.and(applies)));
                has_usual_place &= applies.in_engine != Holds::Yes;
            }
        });
        let usual = scope.folder.join(module.ident.unraw().to_string());
        let inside = |folder: PathBuf| Scope {
            path_base: folder.clone(),
            folder,
            ..scope.clone()
        };
        if let Some((_, items)) = &module.content {
            let folder = paths.pop().map_or(usual, |(path, _)| path);
            return self.found.add_items(items, inside(folder));
        }
        for (file, condition) in paths {
            let scope = inside(file.with_file_name(""));
            self.found.add_file(Scope {
                file,
                condition,
                ..scope
            });
        }
        for file in [usual.with_added_extension("rs"), usual.join("mod.rs")] {
            if has_usual_place {
                let path_base = file.with_file_name("");
                self.found.add_file(Scope {
                    file,
                    path_base,
                    ..inside(usual.clone())
                });
            }
        }
    }

    fn visit_item_macro(&mut self, call: &ItemMacro) {
        let mut scope = self.scope.clone();
        scope.condition = scope.condition.and(Condition::of_item(&call.attrs));
        if call.mac.path.is_ident("include")
            && let Ok(path) = call.mac.parse_body::<LitStr>()
        {
            scope.file = scope.file.with_file_name("").join(path.value());
            self.found.add_file(scope);
        } else {
            self.add_tests_in_macro(call.mac.tokens.clone(), scope.condition);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `lib.rs` is the root. `T` stands for the attribute.
    fn never_run(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let text = text.replace("T ", "#[gdextest::test] ");
            crate::files::write_atomically(&folder.path().join(path), text.as_bytes()).unwrap();
        }
        let mut found = Found::default();
        found.add_crate(&folder.path().join("lib.rs"), Condition::ALWAYS);
        found.never_run().map(|(.., name)| name.clone()).collect()
    }

    #[test]
    fn only_what_needs_cfg_test_is_found() {
        for code in [
            "#[cfg(test)] mod a { mod b { T fn lost() {} } }",
            "mod a { #![cfg(test)] T fn lost() {} }",
            "T #[cfg(test)] fn lost() {}",
            "#[cfg(test)] mod a { macro_rules! m { ($lost:ident) => { T fn $lost() {} } } }",
            "#[cfg(all(test, feature = \"gdextest\"))] T fn lost() {}",
            "#[cfg(not(any(not(test), unix)))] T fn lost() {}",
            "#[cfg_attr(test, gdextest::test(tags(a)))] fn lost() {}",
            "#[cfg_attr(feature = \"gdextest\", cfg(test))] T fn lost() {}",
            "#[cfg(test)] fn outer() { #[::gdextest::test] async fn lost() {} }",
            "use gdextest::test as engine; #[cfg(test)] mod a { use super::*; #[engine] fn lost() {} }",
            "#[cfg(test)] mod a { use gdextest::{test, expect}; #[test] fn lost() {} }",
        ] {
            assert_eq!(never_run(&[("lib.rs", code)]), ["lost"], "{code}");
        }
        for code in [
            "#[cfg(any(test, feature = \"gdextest\"))] T fn runs() {}",
            "#[cfg(any(test, feature = \"other\"))] T fn runs() {}",
            "#[cfg(not(test))] T fn runs() {}",
            "#[cfg(any())] T fn switched_off() {}",
            "#[cfg(test)] mod a { /* T fn a() {} */ const A: &str = \"T fn a() {}\"; }",
            "use gdextest::test; #[cfg(test)] mod a { #[test] fn plain() {} } #[test] fn runs() {}",
            "#[path = \"lib.rs\"] mod circle; mod absent;",
        ] {
            assert_eq!(never_run(&[("lib.rs", code)]), [""; 0], "{code}");
        }
    }

    #[test]
    fn modules_are_followed_into_their_files() {
        let files = [
            (
                "lib.rs",
                "mod a; mod inner; #[cfg(test)] mod twice; #[path = \"twice.rs\"] mod again;",
            ),
            (
                "a.rs",
                "#[cfg(test)] mod b; #[cfg(test)] #[path = \"x/moved.rs\"] mod c;",
            ),
            (
                "a/b/mod.rs",
                "mod inline { mod r#type; } include!(\"part.rs\");",
            ),
            ("a/b/inline/type.rs", "T fn nested() {}"),
            ("a/b/part.rs", "T fn included() {}"),
            ("inner.rs", "#![cfg(test)] T fn whole_file() {}"),
            ("twice.rs", "T fn runs() {}"),
            ("x/moved.rs", "mod beside;"),
            ("x/beside.rs", "T fn by_path() {}"),
        ];
        assert_eq!(
            never_run(&files),
            ["nested", "included", "whole_file", "by_path"]
        );
    }
}
