//! What the compiler adds to the test build, to measure it or to check it as it runs.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instrumentation {
    pub coverage: bool,
    pub sanitizers: BTreeSet<Sanitizer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sanitizer {
    Address,
    Undefined,
}

impl Sanitizer {
    /// As compilers spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Undefined => "undefined",
        }
    }
}

impl Instrumentation {
    /// Such as `coverage-address`. The ordinary build has none.
    pub fn name(&self) -> Option<String> {
        let sanitizers = self.sanitizers.iter().map(|sanitizer| sanitizer.name());
        let parts = self.coverage.then_some("coverage").into_iter();
        Some(parts.chain(sanitizers).collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
    }
}
