//! From the name that a test gives a picture to a path that every system can hold.

const LONGEST: usize = 200;

/// Slashes make folders. The path never leaves the folder that it counts from.
pub fn file_name(name: &str) -> Result<String, String> {
    let (stem, end) = name.rsplit_once('.').unwrap_or((name, ""));
    let stem = if end.eq_ignore_ascii_case("png") {
        stem
    } else {
        name
    };
    let is_allowed = |letter: char| !letter.is_control() && !r#"\:*?"<>|"#.contains(letter);
    let is_plain = |part: &str| {
        !part.is_empty()
            && part.trim_matches(['.', ' ']) == part
            && part.chars().all(is_allowed)
            && !is_device(part)
    };
    if stem.len() > LONGEST || !stem.split('/').all(is_plain) {
        return Err(format!(
            "{name:?} cannot name a picture: write a short file name that every system allows, such as \"menu\" or \"level/start\""
        ));
    }
    Ok(format!("{stem}.png"))
}

/// On Windows, whatever its extension.
fn is_device(part: &str) -> bool {
    let word = part
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_uppercase();
    let port = word.strip_suffix(|digit: char| digit.is_ascii_digit());
    matches!(&*word, "CON" | "PRN" | "AUX" | "NUL") || matches!(port, Some("COM" | "LPT"))
}
