//! The C++ SDK's declarations of the ABI are generated from the crate that defines it.

use std::fs;
use std::path::Path;

use cbindgen::{Builder, Config, ExportConfig};

const HEADER: &str = "\
// The C ABI of gdextest's runtime. The crate gdextest-abi defines it and documents each entry.
// Generated from that crate: `UPDATE_DOCS=1 cargo test -p gdextest-protocol --test cpp_header` writes it again.";

/// A user's build may well define a macro such as `VERSION`, and `windows.h` defines `IGNORE`.
const CONSTANTS: [(&str, &str); 9] = [
    ("VERSION", "kVersion"),
    ("IGNORE", "kIgnore"),
    ("REAL_TIME", "kRealTime"),
    ("ALONE", "kAlone"),
    ("ALLOW_ERRORS", "kAllowErrors"),
    ("ALLOW_PANICS", "kAllowPanics"),
    ("ALLOW_LEAKS", "kAllowLeaks"),
    ("ISOLATE", "kIsolate"),
    ("ISOLATE_SUITE", "kIsolateSuite"),
];

fn generate(source: &Path) -> String {
    // cbindgen leaves out constants that are strings.
    let trailer = format!(
        "namespace gdextest::abi {{\nconstexpr const char *kSuiteVariable = {:?};\n}}",
        gdextest_abi::SUITE_VARIABLE
    );
    let config = Config {
        header: Some(HEADER.to_owned()),
        trailer: Some(trailer),
        pragma_once: true,
        no_includes: true,
        sys_includes: vec!["cstddef".to_owned(), "cstdint".to_owned()],
        namespace: Some("gdextest::abi".to_owned()),
        usize_is_size_t: true,
        documentation: false,
        tab_width: 4,
        line_length: 140,
        export: ExportConfig {
            // Every other type is reached from this one.
            include: vec!["Suite".to_owned()],
            rename: CONSTANTS
                .map(|(rust, cpp)| (rust.to_owned(), cpp.to_owned()))
                .into(),
            ..ExportConfig::default()
        },
        ..Config::default()
    };
    let bindings = Builder::new().with_config(config).with_src(source);
    let mut text = Vec::new();
    bindings.generate().unwrap().write(&mut text);
    String::from_utf8(text).unwrap()
}

#[test]
fn the_cpp_header_is_what_the_crate_declares() {
    let protocol = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = protocol.join("../sdk/cpp/src/abi.h");
    let expected = generate(&protocol.join("abi/src/lib.rs"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().replace("\r\n", "\n") == expected,
        "sdk/cpp/src/abi.h differs from protocol/abi; UPDATE_DOCS=1 writes it again, as:\n{expected}"
    );
}
