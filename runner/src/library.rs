//! What a run needs to know of the test library, with or without a compiler at hand.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{relative, slashes};

/// No crate can have this name. A C++ project's own manifest is known by its entry symbol.
const CPP_NAME: &str = "C++";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library {
    /// Empty when no test is in a library.
    pub name: String,
    /// Of the `godot` crate or godot-cpp, where that is known.
    pub api_level: Option<String>,
    /// From the project's root to the workspace's, which `file!()` counts from, and back.
    to_workspace: String,
    to_root: String,
}

impl Library {
    pub fn cpp(api_level: Option<String>) -> Self {
        Self {
            name: CPP_NAME.to_owned(),
            api_level,
            to_workspace: ".".to_owned(),
            to_root: ".".to_owned(),
        }
    }

    /// The level is that of godot-cpp, if the project has it.
    pub fn none(api_level: Option<String>) -> Self {
        Self {
            name: String::new(),
            ..Self::cpp(api_level)
        }
    }

    pub fn rust(name: String, api_level: Option<String>, root: &Path, workspace: &Path) -> Self {
        Self {
            name,
            api_level,
            to_workspace: slashes(&relative(workspace, root)),
            to_root: slashes(&relative(root, workspace)),
        }
    }

    pub fn is_cpp(&self) -> bool {
        self.name == CPP_NAME
    }

    /// Names one of the library's source files from the project's root, as reports do.
    pub fn rebase(&self, file: &mut String) {
        if self.to_workspace != "." && file.ends_with(".rs") && Path::new(file).is_relative() {
            *file = match Path::new(file).strip_prefix(&self.to_root) {
                Ok(inside) => slashes(inside),
                Err(_) => format!("{}/{file}", self.to_workspace),
            };
        }
    }
}
