//! What every builder adds for the test library alone, as options of GCC and Clang. They come last,
//! and so win over the project's own.

use std::path::Path;

use crate::Project;
use crate::project::Sanitizer;

/// The functions through which an exception is thrown and caught. The SDK's `throws.inc` wraps each of them.
const THROWING: [&str; 8] = [
    "__cxa_begin_catch",
    "__cxa_throw",
    "_ZSt19__throw_logic_errorPKc",
    "_ZSt20__throw_length_errorPKc",
    "_ZSt20__throw_out_of_rangePKc",
    "_ZSt24__throw_invalid_argumentPKc",
    "_ZSt24__throw_out_of_range_fmtPKcz",
    "_ZSt25__throw_bad_function_callv",
];

/// No flag holds a space or a quote.
#[derive(Default)]
pub struct Flags {
    pub compile: Vec<String>,
    pub link: Vec<String>,
}

impl Flags {
    pub fn of(project: &Project, sdk: &Path) -> Self {
        let (mut flags, wanted) = (Self::default(), &project.instrumentation);
        flags.add("-g", "");
        if !project.config.cpp.optimize {
            flags.add("-O0 -fno-lto -U_FORTIFY_SOURCE", "");
        }
        // Apple's linker cannot wrap a function, and an older copy of the SDK has no wrappers.
        if !cfg!(target_os = "macos") && sdk.join("src/throws.inc").is_file() {
            let wraps = THROWING.map(|name| format!(",--wrap={name}")).concat();
            flags.add("-DGDEXTEST_WRAPS_THROWS", &format!("-Wl{wraps}"));
        }
        if wanted.coverage {
            flags.add(
                "--coverage -fprofile-update=atomic -DGDEXTEST_COVERAGE",
                "--coverage",
            );
        }
        for sanitizer in &wanted.sanitizers {
            let flag = format!("-fsanitize={}", sanitizer.name());
            flags.add(&format!("{flag} -fno-omit-frame-pointer"), &flag);
        }
        if wanted.sanitizers.contains(&Sanitizer::Address) {
            // A shared library allocates with the engine's allocator what the tests would free with ASan's.
            let link = "-static-libstdc++ -Wl,--wrap=free,--wrap=realloc";
            let link = cfg!(target_os = "linux").then_some(link);
            flags.add("-DGDEXTEST_ASAN", link.unwrap_or_default());
        }
        flags
    }

    fn add(&mut self, compile: &str, link: &str) {
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
        self.compile.extend(words(compile));
        self.link.extend(words(link));
    }
}
