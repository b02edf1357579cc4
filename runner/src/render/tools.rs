//! Finds Xvfb and Mesa's software drivers, and says how to install those that are missing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::error::{Error, Result};

/// Names a folder with `bin`, `lib` and `share`, which is then used in place of the system's. The flake sets it.
const VARIABLE: &str = "GDEXTEST_RENDER_TOOLS";

/// A package manager, and its command that installs.
const INSTALLERS: [(&str, &str); 3] = [
    ("apt", "sudo apt install"),
    ("dnf", "sudo dnf install"),
    ("pacman", "sudo pacman -S"),
];

/// What is needed, and its packages for each of the installers.
type Need = (&'static str, [&'static str; 3]);

const XVFB: Need = ("Xvfb", ["xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"]);
const OPENGL: Need = (
    "Mesa's OpenGL driver",
    [
        "libgl1 libgl1-mesa-dri",
        "mesa-libGL mesa-dri-drivers",
        "mesa",
    ],
);
const VULKAN: Need = (
    "Mesa's Vulkan driver, lavapipe",
    [
        "mesa-vulkan-drivers",
        "mesa-vulkan-drivers",
        "vulkan-swrast",
    ],
);

#[derive(Clone)]
pub struct Tools {
    pub xvfb: PathBuf,
    pub uses_opengl: bool,
    variables: Vec<(&'static str, OsString)>,
}

impl Tools {
    pub fn find(method: &str) -> Result<Self> {
        let own = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
        let own = own.map(std::path::absolute).transpose()?;
        let prefixes = match &own {
            Some(folder) => vec![folder.clone()],
            None => ["/usr/local", "/usr", "/run/opengl-driver"]
                .map(PathBuf::from)
                .into(),
        };
        let in_share = |folder: &str, is_wanted: &dyn Fn(&str) -> bool| {
            let folders = prefixes
                .iter()
                .flat_map(|prefix| prefix.join("share").join(folder).read_dir());
            let mut files = folders.flatten().flatten();
            files
                .find(|file| is_wanted(&file.file_name().to_string_lossy()))
                .map(|file| file.path())
        };
        // The same folder may hold the driver for 32-bit programs.
        let for_this_machine = format!("lvp_icd.{}.json", std::env::consts::ARCH);
        let lavapipe = in_share("vulkan/icd.d", &|name| {
            name == for_this_machine || name == "lvp_icd.json"
        });
        let xvfb = match &own {
            Some(folder) => Some(folder.join("bin/Xvfb")).filter(|file| file.is_file()),
            None => which::which("Xvfb").ok(),
        };
        let uses_opengl = method == "gl_compatibility";
        let lacks_opengl = uses_opengl
            && !prefixes
                .iter()
                .any(|prefix| has_library(prefix, "libGLX_mesa.so.0"));
        let needs = [
            (XVFB, xvfb.is_none()),
            (OPENGL, lacks_opengl),
            (VULKAN, !uses_opengl && lavapipe.is_none()),
        ];
        let missing: Vec<Need> = needs
            .into_iter()
            .filter_map(|(need, lacks)| lacks.then_some(need))
            .collect();
        let Some(xvfb) = xvfb.filter(|_| missing.is_empty()) else {
            return Err(refusal(method, &missing, own.as_deref()));
        };

        let fixed = [
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
            ("GALLIUM_DRIVER", "llvmpipe"),
            ("__GLX_VENDOR_LIBRARY_NAME", "mesa"),
            // Otherwise Godot starts OpenGL twice more, to look for a second GPU.
            ("DRI_PRIME", "0"),
            // Overlays and recorders of the desktop.
            ("VK_LOADER_LAYERS_DISABLE", "~implicit~"),
            ("NODEVICE_SELECT", "1"),
        ];
        let egl = in_share("glvnd/egl_vendor.d", &|name| name == "50_mesa.json");
        let found = [
            // Loaders before 1.3.207 know only the second name.
            ("VK_DRIVER_FILES", lavapipe.clone()),
            ("VK_ICD_FILENAMES", lavapipe),
            ("__EGL_VENDOR_LIBRARY_FILENAMES", egl),
            (
                "LIBGL_DRIVERS_PATH",
                own.as_ref().map(|folder| folder.join("lib/dri")),
            ),
        ];
        let mut variables: Vec<_> = fixed.map(|(name, value)| (name, value.into())).into();
        variables.extend(
            found
                .into_iter()
                .filter_map(|(name, path)| Some((name, path?.into()))),
        );
        if let Some(folder) = own {
            let mut libraries = folder.join("lib").into_os_string();
            let users = std::env::var_os("LD_LIBRARY_PATH").filter(|list| !list.is_empty());
            libraries.extend(users.into_iter().flat_map(|list| [":".into(), list]));
            variables.push(("LD_LIBRARY_PATH", libraries));
        }
        Ok(Self {
            xvfb,
            uses_opengl,
            variables,
        })
    }

    /// For the engine and for the X server, which loads the OpenGL driver too.
    pub fn choose_drivers(&self, command: &mut Command) {
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
    }
}

fn has_library(prefix: &Path, name: &str) -> bool {
    let debians = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    ["lib", "lib64", &debians]
        .iter()
        .any(|folder| prefix.join(folder).join(name).exists())
}

fn refusal(method: &str, missing: &[Need], own_folder: Option<&Path>) -> Error {
    let installer = INSTALLERS
        .iter()
        .position(|(program, _)| which::which(program).is_ok());
    let installer = installer.unwrap_or(0);
    let (names, packages): (Vec<_>, Vec<_>) = missing
        .iter()
        .map(|(name, packages)| (*name, packages[installer]))
        .unzip();
    Error::Missing {
        method: method.to_owned(),
        what: names.join(" and "),
        install: match own_folder {
            Some(folder) => format!(
                "{VARIABLE} names {}; unset it to use the system's",
                folder.display()
            ),
            None => format!("run `{} {}`", INSTALLERS[installer].1, packages.join(" ")),
        },
    }
}
