//! The library that runs tests inside Godot.
