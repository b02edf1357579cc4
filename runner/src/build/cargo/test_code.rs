//! Finds the Rust code that only the test build has.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItemFn, Item, ItemFn, ItemImpl, ItemMod};

use super::cfg::{Condition, Holds, for_each_attribute};
use super::command::FEATURE;

/// The lines of the tests in a file, and of what else needs their feature.
pub fn lines(file: &Path) -> Vec<RangeInclusive<usize>> {
    let Some(syntax) = parse(file) else {
        return Vec::new();
    };
    if is_for_tests(&syntax.attrs) || is_test_module(file) {
        return vec![1..=usize::MAX];
    }
    let mut found = Found(Vec::new());
    found.visit_file(&syntax);
    found.0
}

fn parse(file: &Path) -> Option<syn::File> {
    syn::parse_file(&std::fs::read_to_string(file).ok()?).ok()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let mut is_test = false;
    for_each_attribute(attributes, &mut |attribute, _| {
        let first = attribute.path().segments.first();
        is_test |=
            first.is_some_and(|name| name.ident == FEATURE) || attribute.path().is_ident("test");
    });
    is_test || Condition::of_item(attributes).in_game == Holds::No
}

/// Whether the `mod name;` that leads to this file, or one further up, is only for tests.
fn is_test_module(file: &Path) -> bool {
    let module = match file.ends_with("mod.rs") {
        true => file.with_file_name(""),
        false => file.with_extension(""),
    };
    let (Some(name), Some(folder)) = (module.file_name(), module.parent()) else {
        return false;
    };
    let parents = [
        folder.join("lib.rs"),
        folder.join("mod.rs"),
        folder.with_added_extension("rs"),
    ];
    let declares_it = |parent: &PathBuf| {
        let syntax = parse(parent)?;
        let declaration = syntax.items.iter().find_map(|item| match item {
            Item::Mod(module) if *name == *module.ident.unraw().to_string() => Some(module),
            _ => None,
        })?;
        Some(is_for_tests(&declaration.attrs) || is_for_tests(&syntax.attrs))
    };
    let mut parents = parents.iter().filter(|parent| *parent != file);
    parents.any(|parent| declares_it(parent).is_some_and(|is| is || is_test_module(parent)))
}

struct Found(Vec<RangeInclusive<usize>>);

impl Found {
    fn add(&mut self, attributes: &[Attribute], item: &impl Spanned) {
        if is_for_tests(attributes) {
            let span = item.span();
            self.0.push(span.start().line..=span.end().line);
        }
    }
}

impl Visit<'_> for Found {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.add(&item.attrs, item);
        visit::visit_item_mod(self, item);
    }

    fn visit_item_impl(&mut self, item: &ItemImpl) {
        self.add(&item.attrs, item);
        visit::visit_item_impl(self, item);
    }

    fn visit_item_fn(&mut self, item: &ItemFn) {
        self.add(&item.attrs, item);
    }

    fn visit_impl_item_fn(&mut self, item: &ImplItemFn) {
        self.add(&item.attrs, item);
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.add(&item.attrs, item);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.add(&item.attrs, item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_code_is_known_by_its_attributes_and_not_by_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let root = "mod hit_test;\n#[cfg(any(test, feature = \"gdextest\"))] mod checks;\n\
                    #[gdextest::test]\nfn a() {\n}\n\
                    impl A { #[cfg(all(unix, feature = \"gdextest\"))]\nfn b() {} }\n\
                    #[cfg(any(unix, feature = \"gdextest\"))] fn c() {}\n";
        let all = [1..=usize::MAX];
        let files: [(&str, &str, &[_]); 4] = [
            ("lib.rs", root, &[2..=2, 3..=5, 6..=7]),
            ("hit_test.rs", "fn a() {}", &[]),
            ("checks/mod.rs", "mod deep;", &all),
            ("checks/deep.rs", "fn a() {}", &all),
        ];
        for (file, text, expected) in files {
            let file = folder.path().join(file);
            crate::files::write_atomically(&file, text.as_bytes()).unwrap();
            assert_eq!(lines(&file), expected, "{file:?}");
        }
    }
}
