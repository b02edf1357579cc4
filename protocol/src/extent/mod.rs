//! Where the declarations of a source file begin and end. A test knows only the line that declares
//! it, and an editor gives any line of it. The text need not compile.

mod braces;
mod indents;
mod tokens;

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Cpp,
    GdScript,
}

impl Language {
    pub fn of(file: &str) -> Self {
        match file.rsplit_once('.') {
            Some((_, "rs")) => Self::Rust,
            Some((_, "gd")) => Self::GdScript,
            _ => Self::Cpp,
        }
    }
}

/// The lines of a function, module, class or statement.
#[derive(Clone, Copy)]
struct Extent {
    /// Its attributes, and the comment right above it, are part of it.
    first: u32,
    /// Where its body opens, or else its last line.
    end_of_head: u32,
    last: u32,
}

/// The lines on which a test is declared if `line` is part of it, or opens a module or class that holds it.
pub fn declaring_lines(source: &str, language: Language, line: u32) -> Vec<RangeInclusive<u32>> {
    let source = source.trim_start_matches('\u{feff}');
    let mut extents = match language {
        Language::GdScript => indents::extents(source),
        _ => braces::extents(&tokens::read(source, language), language),
    };
    extents.retain(|extent| (extent.first..=extent.last).contains(&line));
    let lines = |extent: &Extent| match line <= extent.end_of_head {
        true => extent.first..=extent.last,
        false => extent.first..=extent.end_of_head,
    };
    extents.iter().map(lines).collect()
}
