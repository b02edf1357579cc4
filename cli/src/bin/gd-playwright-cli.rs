//! The queries of `gdextest web`, under the name that scripts for gd-playwright call.

use std::process::ExitCode;

fn main() -> ExitCode {
    let words = std::env::args_os().skip(1);
    let words: Vec<String> = words
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    // Ctrl+C is how `watch` ends, but it leaves a JSON reader without its document.
    let interrupted = i32::from(gdextest_web::wants_json(&words));
    let _ = ctrlc::set_handler(move || std::process::exit(interrupted));
    ExitCode::from(u8::from(!gdextest_web::run("gd-playwright-cli", &words)))
}
