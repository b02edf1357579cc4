# A program that makes the Linux engine it is given run on Nix's loader and libraries, in place.
# The CLI runs it on a copy; see runner/src/engine/patch.rs.
{ lib, stdenv, writeShellScript, coreutils, patchelf, fontconfig, extraLibraries ? [ ] }:
let
  # Official builds link glibc alone, and open fontconfig even when headless. Others link libstdc++.
  libraries = [ stdenv.cc.libc stdenv.cc.cc fontconfig ] ++ extraLibraries;
in
writeShellScript "patch-godot" ''
  set -eu
  export PATH=${lib.makeBinPath [ coreutils patchelf ]}
  program=$(realpath "$1")

  # A launcher script or a static program asks for no loader.
  patchelf --print-interpreter "$program" >/dev/null 2>&1 || exit 0

  patchelf --set-interpreter ${stdenv.cc.bintools.dynamicLinker} "$program"
  # An RPATH, unlike a RUNPATH, also serves the libraries that the engine loads, and outranks a
  # LD_LIBRARY_PATH that leads to the host's glibc.
  patchelf --force-rpath --add-rpath ${lib.makeLibraryPath libraries} "$program"
''
