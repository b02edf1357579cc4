//! Registers `PUPPET_COUNT` tests at run time, which spares the compiler 20,000 functions.

use gdextest::__private::{Body, Entry, Kind, Options};

pub fn register() {
    let count = crate::variable("COUNT").parse().unwrap_or(0);
    let crash_every = crate::variable("CRASH_EVERY").parse().unwrap_or(u32::MAX);
    let copies = if crate::variable("DUPLICATE").is_empty() {
        1
    } else {
        2
    };
    for number in (1..=count).flat_map(|number| [number].repeat(copies)) {
        let name = format!("t{number}").leak();
        let options = Options {
            name,
            case: 0,
            tags: "generated",
            timeout_ms: 0,
            flags: 0,
            ignore_reason: "",
            should_panic: None,
        };
        gdextest::__private::register(Box::leak(Box::new(Entry {
            kind: Kind::Test(options),
            body: Body::Sync(if number % crash_every == 0 {
                |_| std::process::abort()
            } else {
                |_| None
            }),
            module: format!("puppet::many{}", number / 500).leak(),
            file: "generated.rs",
            line: number,
            name,
        })));
    }
}
