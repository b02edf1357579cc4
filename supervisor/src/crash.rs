//! Says what kind of crash ended an engine, from what the process printed as it died.

use std::path::Path;

use gdextest_protocol::dump::{Cause, Dump};
use gdextest_protocol::trace::RawFrame;

use crate::os;

/// Parts of the names of Mesa's software drivers.
const DRIVERS: [&str; 3] = ["libvulkan_lvp", "swrast_dri", "libgallium"];

/// The process may have died of something else while it described its first fault.
pub fn explain_crash(name: &mut String, dump: &Dump) {
    match dump.cause {
        Some(Cause::Crash(number)) => *name = os::name_of(number),
        Some(Cause::StackOverflow) => *name = "a stack overflow".to_owned(),
        // Only the main thread has a spare stack on which to say so.
        None if cfg!(unix) && *name == os::name_of(os::BAD_ACCESS) => {
            *name =
                "SIGSEGV with no stack left to show, as after a stack overflow on another thread"
                    .to_owned();
        }
        _ => {}
    }
    if is_in_driver(&dump.frames) {
        *name += ", inside Mesa's software driver. Mesa 22 cannot draw 3D with MSAA under Vulkan, for one: \
                  try a newer Mesa, or `host.rendering_method = \"gl_compatibility\"`";
    }
}

/// The fixture's libraries have relative paths. One of them further in is the user's own code.
fn is_in_driver(frames: &[RawFrame]) -> bool {
    let libraries = frames.iter().map_while(|frame| match frame {
        RawFrame::Native(address) => Some(&*address.library),
        RawFrame::Script(_) => None,
    });
    let mut of_system = libraries.take_while(|library| Path::new(library).is_absolute());
    of_system.any(|library| DRIVERS.iter().any(|driver| library.contains(driver)))
}
