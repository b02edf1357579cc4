//! The real binary against the real engine. `scripts/find-godot` says which engine that is.
#![cfg(unix)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod blender;
mod builds;
mod cfg_test;
mod commands;
mod config;
mod console;
mod consumers;
mod cpp;
mod cpp_api;
mod cpp_debug;
mod engines;
mod errors;
mod examples;
mod extensions;
mod first_run;
mod folders;
mod frameworks;
mod gdscript;
mod imports;
mod init;
mod init_suites;
mod isolation;
mod leaks;
mod manual;
mod merge;
mod moving;
mod outputs;
mod own_build;
mod phases;
mod programs;
mod projects;
mod proof;
mod ran;
mod reader;
mod reproducible;
mod sandbox;
mod sanitizers;
mod selection;
mod server;
mod settings;
mod shards;
mod signals;
mod stacks;
mod workers;
