# `mkEngine`: the engine of a gdextest.lock, as a package with bin/godot.
{ lib, stdenv, pkgs, runCommand, makeWrapper, installEngine, patcher }:
let
  # What Godot opens for a window, sound and gamepads.
  desktop = import ./window-libraries.nix pkgs ++ (with pkgs; [ alsa-lib dbus libpulseaudio udev wayland ]);
in
{ lockFile, libraries ? desktop }:
let
  install = installEngine lockFile;
in
runCommand "godot-${install.version}"
{
  nativeBuildInputs = [ makeWrapper ];
  passthru = { inherit (install) version; };
  meta = {
    description = "The Godot engine that a gdextest.lock pins";
    mainProgram = "godot";
  };
} ''
  ${install.script}
  files=$(echo "$GDEXTEST_CACHE_DIR"/godot-v1/*/files)
  program=$out/libexec/godot/''${engine#"$files"/}
  mkdir -p "$out/libexec"
  mv "$files" "$out/libexec/godot"
  ${lib.optionalString stdenv.hostPlatform.isLinux ''${patcher.override { extraLibraries = libraries; }} "$program"''}
  # Not a link: a macOS bundle and a launcher script both look beside the path that they were run by.
  makeWrapper "$program" "$out/bin/godot"
''
