//! What each script of a project extends, going by the scripts' text.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gdextest_protocol::outline::{Base, Outline};
use gdextest_protocol::suites::{SDK_FOLDER, SUITE_CLASS, SUITE_SCRIPT, is_gdscript};

use super::error::Result;

/// The user's files, by their paths from the Godot project's root.
pub type Files<'a> = BTreeMap<&'a str, &'a Path>;

/// Scripts may extend each other in a circle.
const MAX_DEPTH: usize = 64;

/// Usual bases of scripts that are no suites of ours.
const KNOWN_BASES: [&str; 11] = [
    "Control",
    "GdUnitTestSuite",
    "GutTest",
    "MainLoop",
    "Node",
    "Node2D",
    "Node3D",
    "Object",
    "RefCounted",
    "Resource",
    "SceneTree",
];

pub fn read_text(file: &Path) -> Result<String> {
    // A suite that was saved as UTF-16 is then still found, for the engine to refuse.
    Ok(String::from_utf8_lossy(&fs_err::read(file)?).replace('\0', ""))
}

/// Neither of a project within this one, nor a template for new scripts.
fn is_projects(path: &str, files: &Files) -> bool {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    let is_nested = folders.any(|folder| files.contains_key(&*format!("{folder}/project.godot")));
    !(is_nested
        || path.starts_with('.')
        || path.contains("/.")
        || path.starts_with("script_templates/"))
}

pub struct Scripts<'a> {
    files: &'a Files<'a>,
    outlines: BTreeMap<&'a str, Outline>,
    by_class_name: HashMap<String, &'a str>,
}

/// The scripts that a class is made of, from its own up, and what the last of them extends.
pub struct Ancestry<'a> {
    pub scripts: Vec<&'a str>,
    /// `None` when that is a file which is not there.
    pub root: Option<String>,
}

impl Ancestry<'_> {
    /// A slip of the keys counts too. The engine then refuses the script, where we would pass it over.
    pub fn is_from(&self, class: &str) -> bool {
        let root = self.root.as_deref().unwrap_or_default().to_lowercase();
        strsim::osa_distance(&root, &class.to_lowercase()) <= 2
    }
}

impl<'a> Scripts<'a> {
    /// Gives an empty index unless some script's text holds the `clue`, in any letter case.
    pub fn read(files: &'a Files<'a>, clue: &str) -> Result<Self> {
        let is_script =
            |path: &str| is_gdscript(path) && !path.starts_with(&format!("{SDK_FOLDER}/"));
        let mut texts = Vec::new();
        for (&path, file) in files
            .iter()
            .filter(|(path, _)| is_script(path) && is_projects(path, files))
        {
            texts.push((path, read_text(file)?));
        }
        if !texts
            .iter()
            .any(|(_, text)| text.to_ascii_lowercase().contains(clue))
        {
            texts.clear();
        }
        let outlines: BTreeMap<_, _> = texts
            .iter()
            .map(|(path, text)| (*path, Outline::read(text)))
            .collect();
        let named = outlines
            .iter()
            .filter_map(|(&path, outline)| Some((outline.class_name.clone()?, path)));
        Ok(Self {
            files,
            by_class_name: named.collect(),
            outlines,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.outlines.keys().copied()
    }

    /// Those that extend our own class, or have an inner class that does.
    pub fn suites(&self) -> Vec<String> {
        let is_suite = |path: &&str| {
            self.ancestries(path)
                .any(|ancestry| ancestry.is_from(SUITE_CLASS))
        };
        self.paths().filter(is_suite).map(str::to_owned).collect()
    }

    /// Whether it is the project's own, and what it extends may be missing or mistyped. Only the engine
    /// can tell, since it alone knows all of its classes.
    pub fn may_lack_base(&self, path: &str) -> bool {
        let Ancestry { scripts, root } = self.ancestry(path, "");
        let is_addon = |path: &str| path.starts_with("addons/");
        let is_known = |last: &&str| match &self.outlines[last].classes[0].base {
            _ if is_addon(last) => true,
            Some(Base::File(file)) => is_addon(&self.locate(last, file)),
            Some(Base::Name(_)) => root.is_some_and(|root| KNOWN_BASES.contains(&&*root)),
            None => false,
        };
        !is_addon(path) && scripts.last().is_some_and(|last| !is_known(last))
    }

    pub fn has_test_function(&self, path: &str) -> bool {
        let classes = self
            .outlines
            .get(path)
            .into_iter()
            .flat_map(|outline| &outline.classes);
        let mut functions = classes.flat_map(|class| &class.functions);
        functions.any(|(name, _)| name.starts_with("test_"))
    }

    /// Of a script, and of each of its inner classes.
    pub fn ancestries(&self, path: &str) -> impl Iterator<Item = Ancestry<'a>> {
        let classes = self
            .outlines
            .get(path)
            .into_iter()
            .flat_map(|outline| &outline.classes);
        classes.map(move |class| self.ancestry(path, &class.path))
    }

    pub fn ancestry(&self, path: &str, class: &str) -> Ancestry<'a> {
        let (mut scripts, mut at) = (Vec::new(), (path.to_owned(), class.to_owned()));
        let root = loop {
            if at.0 == SUITE_SCRIPT {
                break Some(SUITE_CLASS.to_owned());
            }
            let Some((&path, outline)) = self
                .outlines
                .get_key_value(&*at.0)
                .filter(|_| scripts.len() < MAX_DEPTH)
            else {
                break None;
            };
            scripts.push(path);
            at = match outline.class(&at.1).map(|class| &class.base) {
                None => break None,
                Some(None) => break Some("RefCounted".to_owned()),
                Some(Some(Base::File(file))) => (self.locate(path, file), String::new()),
                Some(Some(Base::Name(name))) => match self.look_up(path, outline, &at.1, name) {
                    Some(next) => next,
                    None => break Some(name.clone()),
                },
            };
        };
        Ancestry { scripts, root }
    }

    /// The script and inner class that a name stands for, as seen from a class of `path`.
    fn look_up(
        &self,
        path: &str,
        outline: &Outline,
        from: &str,
        name: &str,
    ) -> Option<(String, String)> {
        let outer = from
            .rmatch_indices('.')
            .map(|(end, _)| format!("{}.{name}", &from[..end]));
        let mut inner = outer.chain([name.to_owned()]);
        if let Some(class) = inner.find(|class| class != from && outline.class(class).is_some()) {
            return Some((path.to_owned(), class));
        }
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let preload = outline
            .preloads
            .iter()
            .find(|(constant, _)| constant == first);
        let preloaded = preload.map(|(_, file)| self.locate(path, file));
        let script = preloaded.or_else(|| Some((*self.by_class_name.get(first)?).to_owned()))?;
        Some((script, rest.to_owned()))
    }

    /// Where a path in the file `from` leads.
    pub fn locate(&self, from: &str, to: &str) -> String {
        if to.starts_with("uid://") {
            let is_it = |file: &Path| read_text(file).is_ok_and(|uid| uid.trim() == to);
            let mut uids = self
                .files
                .iter()
                .filter_map(|(path, file)| Some((path.strip_suffix(".uid")?, file)));
            return uids
                .find(|(_, file)| is_it(file))
                .map_or("", |(path, _)| path)
                .to_owned();
        }
        let (start, to) = to.strip_prefix("res://").map_or((from, to), |to| ("", to));
        let mut names: Vec<&str> = start.split('/').collect();
        names.pop();
        for name in to.split('/') {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                name => names.push(name),
            }
        }
        names.join("/")
    }
}
