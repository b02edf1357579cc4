{ buildMember }:
buildMember {
  package = "gdextest-runtime";
  description = "The library that runs tests inside Godot";
  # The profile that cli/build.rs uses when it is handed no runtime.
  buildType = "runtime";
}
