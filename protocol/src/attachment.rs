//! A file that a test has left for people to look at. Users store these in result files.

use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The pictures of one comparison share it, and differ in their role.
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    /// From the project's root, with slashes.
    pub path: String,
    /// Such as `image/png`.
    pub content_type: String,
}

impl Attachment {
    /// Its name, and its role if it has one.
    pub fn label(&self) -> String {
        let role = match self.role {
            Role::Expected => " (expected)",
            Role::Actual => " (actual)",
            Role::Difference => " (difference)",
            Role::Other => "",
        };
        format!("{}{role}", self.name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Expected,
    Actual,
    Difference,
    /// It is no part of a comparison.
    #[default]
    #[serde(other)]
    Other,
}
