//! A job object that dies with us, however we die.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use win32job::{ExtendedLimitInfo, Job};

pub const BAD_ACCESS: i32 = 0xC000_0005_u32.cast_signed();

/// Keeps the console's Ctrl-C from the engine, which would report it as a crash.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Windows ends the job's processes when its last handle closes.
pub struct Group {
    _job: Job,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        job.assign_process(child.as_raw_handle() as isize)
            .inspect_err(|_| drop(child.kill()))?;
        Ok((Self { _job: job }, child))
    }

    /// Windows has no signal to ask with.
    pub fn ask_for_stack(&self) -> bool {
        false
    }
}

/// A crash ends a process with an NTSTATUS error as its exit code.
pub fn crash_name(status: ExitStatus) -> Option<String> {
    let code = status.code()?;
    (code.cast_unsigned() >= 0xC000_0000).then(|| name_of(code))
}

pub fn name_of(code: i32) -> String {
    format!("exception {code:#X}")
}
