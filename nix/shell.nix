# For work on gdextest itself: `cargo run -- test` then behaves as the packaged CLI does.
{ lib, stdenv, mkShell, clippy, rustfmt, gdextest }:
mkShell {
  packages = gdextest.tools ++ [ clippy rustfmt ];
  env = lib.optionalAttrs stdenv.hostPlatform.isLinux {
    GDEXTEST_ENGINE_PATCHER = "${gdextest.patcher}";
    GDEXTEST_RENDER_TOOLS = "${gdextest.renderTools}";
  };
}
