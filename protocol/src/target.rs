//! Tests as an editor names them: by their Rust path.

/// Whether `path`, such as `a::b::c`, is that of the test or of a module that holds it.
/// It may begin with `crate::` or with the crate's name.
pub fn is_rust_path_of(path: &str, crate_name: &str, suite: &str, name: &str) -> bool {
    let (path, module) = (segments(path), segments(suite));
    // The cases of one function are named `function/case`.
    let name = segments(name.split('/').next().unwrap_or(name));
    // The tests at the top of a crate have its name for their suite.
    let modules = [Some(&module[..]), (suite == crate_name).then_some(&[])];
    let in_crate = match path[..] {
        [_] => return false,
        [first, ..] if first == "crate" || first == crate_name => &path[1..],
        _ => &path[..],
    };
    modules.into_iter().flatten().any(|module| {
        let whole = [module, &name].concat();
        whole == path || whole.starts_with(in_crate)
    })
}

fn segments(path: &str) -> Vec<&str> {
    let segments = path.split("::");
    segments.map(|name| name.trim_start_matches("r#")).collect()
}
