//! Turns an address into the functions and lines that a library's debug information has for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use gdextest_protocol::trace::{Frame, Place};

use super::names;

#[derive(Default)]
pub struct Symbols {
    /// `None` for a library that cannot be read.
    libraries: HashMap<PathBuf, Option<Loader>>,
}

impl Symbols {
    /// Several where calls were inlined, the innermost first. Files are as the compiler named them.
    pub fn frames(&mut self, library: &Path, offset: u64) -> Vec<Frame> {
        let loader = self.libraries.entry(library.to_owned());
        let Some(loader) = loader.or_insert_with(|| Loader::new(library).ok()) else {
            return Vec::new();
        };
        let address = loader.relative_address_base() + offset;
        let (mut frames, mut found) = (Vec::new(), loader.find_frames(address).ok());
        while let Some(Ok(Some(frame))) = found.as_mut().map(|found| found.next()) {
            let name = frame
                .function
                .as_ref()
                .and_then(|function| function.raw_name().ok());
            let location = frame.location.as_ref();
            frames.push(Frame {
                function: name.map(|name| names::plain(&name)).unwrap_or_default(),
                place: Place {
                    file: location
                        .and_then(|at| at.file)
                        .unwrap_or_default()
                        .to_owned(),
                    line: location.and_then(|at| at.line).unwrap_or(0),
                },
            });
        }
        // With line tables alone, only the symbol table has the function's whole path.
        if let Some((outermost, symbol)) = frames.last_mut().zip(loader.find_symbol(address)) {
            outermost.function = names::plain(symbol);
        }
        frames
    }
}
