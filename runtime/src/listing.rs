//! The tests of our SDKs, from the test library and from scripts, as one list.

use gdextest_protocol::test::Test;
use gdextest_protocol::wire::{Message, Tests, Unusable};
use godot::classes::GDExtensionManager;
use godot::prelude::*;

use crate::sdk::Sdk;
use crate::sdk_abi::{planted, suite};
use crate::{census, engine_version, gdscript, link};

#[derive(Default)]
pub struct Listing {
    pub tests: Vec<Test>,
    /// Each with the index of its first test.
    sdks: Vec<(Box<dyn Sdk>, usize)>,
}

impl Listing {
    pub fn make() -> Result<Self, Unusable> {
        let mut listing = Self::default();
        match link::tests() {
            Some(Tests::Planted) => listing.add(Some(planted::attach())),
            Some(Tests::Sdk {
                library: Some(manifest),
            }) if !GDExtensionManager::singleton().is_extension_loaded(manifest) => {
                return Err(Unusable::NotLoaded);
            }
            _ => listing.add(suite::attach()?),
        }
        listing.add(gdscript::attach()?);
        Ok(listing)
    }

    fn add(&mut self, attached: Option<(impl Sdk + 'static, Vec<Test>)>) {
        if let Some((sdk, tests)) = attached {
            self.sdks.push((Box::new(sdk), self.tests.len()));
            self.tests.extend(tests);
        }
    }

    pub fn sdks(&self) -> impl DoubleEndedIterator<Item = &dyn Sdk> {
        self.sdks.iter().map(|(sdk, _)| &**sdk)
    }

    /// The SDK that a test is from, and its index there.
    pub fn sdk_of(&self, index: usize) -> (&dyn Sdk, usize) {
        let (sdk, first) = &self.sdks[self.sdks.partition_point(|(_, first)| *first <= index) - 1];
        (&**sdk, index - first)
    }
}

/// Ends the start-up.
pub fn send(tests: Vec<Test>) {
    link::send(Message::Listed {
        engine_version: engine_version::whole(),
        tests,
        ids: census::id_limits(),
    });
}
