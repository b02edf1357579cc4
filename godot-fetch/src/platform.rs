//! The systems that official builds exist for, and the names of their files.

use std::env::consts::{ARCH, OS};

use crate::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    LinuxX86_64,
    LinuxArm64,
    MacosX86_64,
    MacosArm64,
    WindowsX86_64,
    WindowsArm64,
}

impl Platform {
    pub const ALL: [Self; 6] = [
        Self::LinuxX86_64,
        Self::LinuxArm64,
        Self::MacosX86_64,
        Self::MacosArm64,
        Self::WindowsX86_64,
        Self::WindowsArm64,
    ];

    /// The key in the lock. These are Nix's system names, so a flake needs no mapping.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinuxX86_64 => "x86_64-linux",
            Self::LinuxArm64 => "aarch64-linux",
            Self::MacosX86_64 => "x86_64-darwin",
            Self::MacosArm64 => "aarch64-darwin",
            Self::WindowsX86_64 => "x86_64-windows",
            Self::WindowsArm64 => "aarch64-windows",
        }
    }

    /// The official archive's file name, and the program to run inside it.
    pub(crate) fn layout(self, version: Version) -> (String, String) {
        let prefix = file_prefix(version);
        let linux = |arch| {
            (
                format!("{prefix}_linux.{arch}.zip"),
                format!("{prefix}_linux.{arch}"),
            )
        };
        // Only the console wrapper passes the engine's output on.
        let windows = |arch| {
            (
                format!("{prefix}_{arch}.exe.zip"),
                format!("{prefix}_{arch}_console.exe"),
            )
        };
        match self {
            Self::LinuxX86_64 => linux("x86_64"),
            Self::LinuxArm64 => linux("arm64"),
            Self::MacosX86_64 | Self::MacosArm64 => (
                format!("{prefix}_macos.universal.zip"),
                "Godot.app/Contents/MacOS/Godot".into(),
            ),
            Self::WindowsX86_64 => windows("win64"),
            Self::WindowsArm64 => windows("windows_arm64"),
        }
    }
}

/// This machine's key in the lock, whether or not official builds exist for it.
pub(crate) fn host_name() -> String {
    format!("{ARCH}-{}", if OS == "macos" { "darwin" } else { OS })
}

pub(crate) fn templates_file(version: Version) -> String {
    format!("{}_export_templates.tpz", file_prefix(version))
}

fn file_prefix(version: Version) -> String {
    format!("Godot_v{}", version.tag())
}
