//! Numbers and output as messages give them.

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn format_ms(ms: u64) -> String {
    if ms >= 1000 && ms.is_multiple_of(1000) {
        format!("{} s", ms / 1000)
    } else {
        format!("{ms} ms")
    }
}

/// The last 20 lines that are not blank.
pub fn tail(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

/// A program's output, set off below the message that it follows.
pub fn quoted(output: &str) -> String {
    output
        .trim()
        .lines()
        .map(|line| format!("\n  | {line}"))
        .collect()
}

/// Without the codes that `print_rich` adds.
pub fn without_colors(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        match rest.strip_prefix('m') {
            Some(after) => plain += after,
            None => plain.extend(["\u{1b}[", part]),
        }
    }
    plain
}
