//! The library inside Godot. It runs the jobs that it is given, one at a time, and reports each as
//! it happens. Waits, clean-up, signals, input and error capture live here, once for every SDK.
//!
//! It knows nothing of builds, fixtures or reports. Unless a run was asked for, it does nothing.
//!
//! Any call into the engine may come back through user code, so no module holds a borrow of its
//! state across one.

mod abi;
mod attempt;
mod baseline;
mod cleanup;
mod diff;
mod driver;
mod input;
mod link;
mod objects;
mod record;
mod scene;
mod signals;
mod survivors;
mod waits;

/// The runtime's answer to a request that an SDK made wrongly. The SDK ends the test with it.
type Refused = String;
