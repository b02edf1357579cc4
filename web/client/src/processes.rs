//! The debugging ports of the browsers that run on this machine.

use std::cmp::Reverse;
use std::path::Path;

/// The newest process first.
pub fn debugging_ports() -> Vec<u16> {
    let mut processes = command_lines();
    processes.sort_by_key(|(pid, _)| Reverse(*pid));
    processes
        .iter()
        .filter_map(|(_, line)| port_of(line))
        .collect()
}

/// Chromium joins its arguments with spaces, so a value ends only where the next flag begins.
fn value_of<'a>(line: &'a str, flag: &str) -> Option<&'a str> {
    let rest = line.split_once(flag)?.1.strip_prefix(['=', ' '])?;
    rest.split(" --").next().map(str::trim)
}

fn port_of(line: &str) -> Option<u16> {
    let first_word = |text: &str| text.split_whitespace().next()?.parse().ok();
    match first_word(value_of(line, "--remote-debugging-port")?)? {
        // The browser chose one, and wrote it into its profile.
        0 => {
            let profile = value_of(line, "--user-data-dir")?;
            let ends = profile
                .match_indices(' ')
                .map(|(end, _)| end)
                .chain([profile.len()]);
            let read = |end| {
                std::fs::read_to_string(Path::new(&profile[..end]).join("DevToolsActivePort")).ok()
            };
            first_word(&ends.rev().find_map(read)?)
        }
        port => Some(port),
    }
}

#[cfg(target_os = "linux")]
fn command_lines() -> Vec<(u32, String)> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let line = std::fs::read(entry.path().join("cmdline")).ok()?;
            Some((pid, String::from_utf8_lossy(&line).replace('\0', " ")))
        })
        .collect()
}

/// Where there is no `ps`, only the default ports are tried.
#[cfg(not(target_os = "linux"))]
fn command_lines() -> Vec<(u32, String)> {
    let listing = std::process::Command::new("ps")
        .args(["-axww", "-o", "pid=,command="])
        .output();
    String::from_utf8_lossy(&listing.map(|listing| listing.stdout).unwrap_or_default())
        .lines()
        .filter_map(|line| {
            let (pid, line) = line.trim_start().split_once(' ')?;
            Some((pid.parse().ok()?, line.to_owned()))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::port_of;

    #[test]
    fn a_port_is_read_in_both_spellings_and_only_when_it_is_one() {
        assert_eq!(
            port_of("chrome --remote-debugging-port=41 about:blank"),
            Some(41)
        );
        assert_eq!(
            port_of("chrome --remote-debugging-port 42 --headless"),
            Some(42)
        );
        for line in [
            "chrome --remote-debugging-pipe",
            "x --remote-debugging-port=70000",
            "x --remote-debugging-port=0",
        ] {
            assert_eq!(port_of(line), None, "{line}");
        }
    }
}
