# The binaries as `cargo install` makes them, with no tools and no patcher.
{ stdenv, buildMember, runtime }:
buildMember {
  package = "gdextest-cli";
  description = "A reproducible test toolchain for Godot 4 extensions";
  env.GDEXTEST_RUNTIME_LIBRARY =
    "${runtime}/lib/libgdextest_runtime${stdenv.hostPlatform.extensions.sharedLibrary}";
}
