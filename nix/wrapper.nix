# The CLI with all that it runs, so that it needs nothing from the host.
{ lib
, stdenv
, runCommand
, makeWrapper
, bash
, cargo
, cmake
, coreutils
, gnumake
, libiconv
, rustc
, scons
, gcov
, patcher
, renderTools
, unwrapped
, extraTools ? [ ]
}:
let
  inherit (stdenv.hostPlatform) isDarwin isLinux;

  # Ahead of the host's: what a host compiler builds may need another glibc than the engine has.
  tools = extraTools ++ [ cargo rustc stdenv.cc gcov scons cmake gnumake bash coreutils ];

  flags = [ "--prefix" "PATH" ":" (lib.makeBinPath tools) ]
    ++ lib.optionals isLinux [ "--set-default" "GDEXTEST_ENGINE_PATCHER" "${patcher}" ]
    ++ lib.optionals (isLinux && renderTools != null) [ "--set-default" "GDEXTEST_RENDER_TOOLS" "${renderTools}" ]
    # Rust links it on macOS, and outside a build nothing tells the linker where it is.
    ++ lib.optionals isDarwin [ "--prefix" "LIBRARY_PATH" ":" (lib.makeLibraryPath [ libiconv ]) ];
in
runCommand "gdextest-${unwrapped.version}"
{
  nativeBuildInputs = [ makeWrapper ];
  passthru = { inherit patcher renderTools tools unwrapped; inherit (unwrapped) version; };
  meta = { inherit (unwrapped.meta) description license; mainProgram = "gdextest"; };
} ''
  for program in ${unwrapped}/bin/*; do
    makeWrapper "$program" "$out/bin/$(basename "$program")" ${lib.escapeShellArgs flags}
  done

  mkdir -p "$out"/share/{bash-completion/completions,fish/vendor_completions.d,zsh/site-functions}
  "$out/bin/gdextest" completions bash >"$out/share/bash-completion/completions/gdextest"
  "$out/bin/gdextest" completions fish >"$out/share/fish/vendor_completions.d/gdextest.fish"
  "$out/bin/gdextest" completions zsh >"$out/share/zsh/site-functions/_gdextest"
''
