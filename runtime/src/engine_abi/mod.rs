//! What goes through the C interface of the engine or of the system, and not through gdext.
#![allow(unsafe_code)]

pub mod crash;
pub mod exit;
pub mod getters;
pub mod last_moment;
pub mod logger;
pub mod object_db;
pub mod output;
pub mod unwind;
pub mod variants;
