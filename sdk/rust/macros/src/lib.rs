//! Attribute macros of the gdextest SDK.
