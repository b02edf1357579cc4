//! The addon's files are compiled in, and cargo does not see a file that is added to them.

fn main() {
    println!("cargo::rerun-if-changed=../addon");
}
