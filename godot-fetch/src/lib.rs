//! Pins, downloads, verifies and caches Godot engines.
