//! The paths of an archive's members.

/// A relative path with `/` between its names, or `None` if on some system it could lead upwards
/// or to another drive. Archives made on Windows may separate names with `\`.
pub(crate) fn normalize(path: &str) -> Option<String> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let names: Vec<_> = path
        .split(SEPARATORS)
        .filter(|name| !matches!(*name, "" | "."))
        .collect();
    // Windows drops the dots and spaces that end a name.
    let climbs = names
        .iter()
        .any(|name| name.trim_end_matches(['.', ' ']).is_empty());
    let escapes = climbs || path.starts_with(SEPARATORS) || path.contains([':', '\0']);
    (!escapes).then(|| names.join("/"))
}
