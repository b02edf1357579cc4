//! The runtime that `build.rs` built or was given.

use gdextest_fixture::Runtime;

pub const RUNTIME: Runtime = Runtime {
    bytes: include_bytes!(concat!(env!("OUT_DIR"), "/runtime")),
    sha256: env!("RUNTIME_SHA256"),
};
