//! Finds what the words of a selection name in this project.

use gdextest_protocol::select::Selection;

use super::error::Result;
use super::prepare::Tools;

pub fn find(selection: &mut Selection, tools: &Tools) -> Result<()> {
    selection.crate_name.clone_from(&tools.library.name);
    Ok(())
}
