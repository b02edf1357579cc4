//! The SDK's sources are compiled in, and cargo does not see a file that is added to them.

fn main() {
    for folder in [
        "sdk/cpp",
        "sdk/gdscript",
        "sdk/rust/src",
        "sdk/rust/macros/src",
        "protocol/abi/src",
    ] {
        println!("cargo::rerun-if-changed=../{folder}");
    }
}
