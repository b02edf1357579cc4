//! A function's name as its author would write it, from the symbol that a compiler gave it.

use std::sync::LazyLock;

use cpp_demangle::{DemangleOptions, Symbol};
use regex_lite::Regex;

/// Each pattern with what replaces it, in order.
static RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        // Rust: a trait's method, and a closure or the body of an async function.
        (r"^<(.+?) as .+>::", "$1::"),
        (r"^<([\w:]+)>::", "$1::"),
        (r"::\{\{?(closure|async_fn|async_block)[^}]*\}\}?", ""),
        // C++: a lambda, a copy that the compiler made, and a test's body.
        (r"(\(.*\))?::(\{lambda|\$_).*", " (a lambda)"),
        (r" ?\[clone [^\]]*\]|\(anonymous namespace\)::", ""),
        (
            r"^(?:\w+::)*gdextest_(\w+?)_DOT_(\w+).*?( \(a lambda\))?$",
            "$1.$2$3",
        ),
    ];
    let compile = |(pattern, to)| Some((Regex::new(pattern).ok()?, to));
    rules.into_iter().filter_map(compile).collect()
});

pub fn plain(symbol: &str) -> String {
    let of_rust = || Some(format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?));
    let of_cpp = || {
        let options = DemangleOptions::new().no_params().no_return_type();
        Symbol::new(symbol)
            .ok()?
            .demangle_with_options(&options)
            .ok()
    };
    let name = of_rust()
        .or_else(of_cpp)
        .unwrap_or_else(|| symbol.to_owned());
    RULES.iter().fold(name, |name, (pattern, to)| {
        pattern.replace_all(&name, *to).into_owned()
    })
}
