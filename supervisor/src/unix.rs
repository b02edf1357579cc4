//! A process group that dies with us, however we die.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

pub const BAD_ACCESS: i32 = Signal::SEGV.as_raw();

/// Its leader waits on a pipe that only we hold open, and kills the group when that closes.
pub struct Group {
    leader: Child,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Self { leader };
        let child = command
            .process_group(group.leader.id().cast_signed())
            .spawn()?;
        Ok((group, child))
    }

    /// With a signal that the group's other processes ignore.
    pub fn ask_for_stack(&self) -> bool {
        kill_process_group(Pid::from_child(&self.leader), Signal::WINCH).is_ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The leader has not been waited for, so its id cannot have gone to another process.
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        let _ = self.leader.wait();
    }
}

pub fn crash_name(status: ExitStatus) -> Option<String> {
    status.signal().map(name_of)
}

pub fn name_of(number: i32) -> String {
    let names = [
        (Signal::SEGV, "SIGSEGV, a bad memory access"),
        (Signal::ABORT, "SIGABRT, an abort"),
        (Signal::BUS, "SIGBUS"),
        (Signal::ILL, "SIGILL"),
        (Signal::TRAP, "SIGTRAP"),
        (Signal::FPE, "SIGFPE, such as a division by zero"),
        (Signal::KILL, "SIGKILL, perhaps for lack of memory"),
        (Signal::TERM, "SIGTERM"),
    ];
    let name = names.iter().find(|(signal, _)| signal.as_raw() == number);
    name.map_or_else(
        || format!("signal {number}"),
        |(_, name)| (*name).to_owned(),
    )
}
