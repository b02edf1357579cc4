//! The library inside Godot. It runs the jobs that it is given, one at a time, and reports each as
//! it happens. Waits, clean-up, signals, input and error capture live here, once for every SDK.
//!
//! It knows nothing of builds or fixtures, and judges nothing. Unless a run was asked for, it does nothing.
//!
//! Any call into the engine may come back through user code, so no module holds a borrow of its
//! state across one.

mod adapter;
mod attempt;
mod baseline;
mod census;
mod cleanup;
mod deadlines;
mod diff;
mod driver;
mod engine_abi;
mod engine_version;
mod entry;
mod error_printing;
mod gdscript;
mod input;
mod link;
mod listing;
mod loads;
mod objects;
mod own_panics;
mod pending;
mod quit_notice;
mod record;
mod render;
mod scene;
mod script_loading;
mod sdk;
mod sdk_abi;
mod shutdown;
mod signals;
mod sound;
mod stack;
mod suites_file;
mod test_state;
mod waits;
mod watch;
