//! Write tests for Godot extensions that run in the real engine.
