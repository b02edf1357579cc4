//! Reads a sanitizer's report from the engine's output, a line at a time.

use crate::failure::{Failure, Kind};
use crate::trace::{Address, RawFrame, RawTrace};

const MAX_FRAMES: usize = 64;

/// What has been seen of the report that is under way.
#[derive(Debug, Default)]
pub struct Report {
    /// UBSan's message, which its summary does not repeat.
    undefined: Option<Failure>,
    has_begun: bool,
    /// Such as "read of size 4".
    access: Option<String>,
    is_in_freeing_stack: bool,
    freed_by: Vec<RawFrame>,
}

impl Report {
    pub fn is_open(&self) -> bool {
        self.has_begun
    }

    /// Only the summary that ends a report counts, since a test may well print "runtime error".
    pub fn line(&mut self, line: &str) -> Option<Failure> {
        if let Some((place, message)) = line.split_once(": runtime error: ") {
            let without_column = place.rsplit_once(':').map_or(place, |(place, _)| place);
            let message = format!("undefined behaviour: {message}");
            self.undefined = Failure::located(Kind::Sanitizer, without_column, message.clone())
                .or(Some(Failure::nowhere(Kind::Sanitizer, message)));
        } else if let Some((_, summary)) = line.split_once("SUMMARY: ")
            && let Some((tool, fault)) = summary.split_once("Sanitizer: ")
            && !tool.contains(' ')
        {
            return Some(std::mem::take(self).finish(tool, fault));
        } else if line.contains("ERROR: AddressSanitizer: ") {
            *self = Self {
                has_begun: true,
                ..Self::default()
            };
        } else if self.has_begun {
            self.read_detail(line);
        }
        None
    }

    fn read_detail(&mut self, line: &str) {
        if line.starts_with("READ of size ") || line.starts_with("WRITE of size ") {
            self.access = line.split(" at ").next().map(str::to_lowercase);
        } else if !line.trim_start().starts_with('#') {
            self.is_in_freeing_stack = line.starts_with("freed by thread");
        } else if self.is_in_freeing_stack && self.freed_by.len() < MAX_FRAMES {
            self.freed_by
                .extend(read_address(line).map(RawFrame::Native));
        }
    }

    fn finish(self, tool: &str, fault: &str) -> Failure {
        if let Some(undefined) = self.undefined.filter(|_| tool == "UndefinedBehavior") {
            return undefined;
        }
        // The place that follows the fault's name is often in the sanitizer itself.
        let is_place = |word: &str| word.starts_with('(') || word.contains(['/', '\\', ':']);
        let name: Vec<&str> = fault
            .split_whitespace()
            .take_while(|word| !is_place(word))
            .collect();
        let access = self.access.map(|access| format!(", by a {access}"));
        let message = format!(
            "{tool}Sanitizer: {}{}",
            name.join(" "),
            access.unwrap_or_default()
        );
        let mut failure = Failure::nowhere(Kind::Sanitizer, message);
        failure.trace.raw = Some(Box::new(RawTrace {
            freed_by: self.freed_by,
            ..RawTrace::default()
        }));
        failure
    }
}

/// The C++ SDK has ASan end each frame with `[library+0x1f]`.
fn read_address(frame: &str) -> Option<Address<'static>> {
    let (before, offset) = frame.strip_suffix(']')?.rsplit_once("+0x")?;
    Some(Address {
        library: before[before.find(" [/")? + 2..].to_owned().into(),
        offset: u64::from_str_radix(offset, 16).ok()?,
    })
}
