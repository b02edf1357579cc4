# Gives shell code that fills a new engine cache from a gdextest.lock, with no network, and leaves
# the unpatched engine's path in $engine. Nix downloads the archive; the CLI unpacks it, so that
# both ways to an engine follow one set of rules.
{ lib, stdenv, fetchurl, writeText, unwrapped }:
lockFile:
let
  inherit (stdenv.hostPlatform) system;
  refuse = reason: throw "gdextest: ${toString lockFile} ${reason}";

  parsed = lib.importTOML lockFile;
  lock =
    if !builtins.pathExists lockFile then
      refuse "is missing: run `gdextest godot pin VERSION`, and add the lock to git"
    else if parsed.format or null != 1 then
      refuse "has a format that this gdextest cannot read: update the flake's gdextest input"
    else parsed;

  pin = lock.custom or lock.platforms.${system} or (refuse "names no engine for ${system}");
  only = names: builtins.intersectAttrs (lib.genAttrs names (_: null)) pin;

  # The name is given because that of a custom URL may hold what a store path cannot.
  archive = fetchurl ({ name = "godot-archive"; } // only [ "url" "sha256" "sha512" ]);

  # The cache knows an archive by its sum alone, so the project's own lock finds this entry.
  # These strings are written the same way in JSON and in TOML.
  entry = only [ "sha256" "sha512" "executable" ] // { url = "file://${archive}"; };
  localLock = writeText "gdextest.lock" ''
    format = 1
    gdextest = "${unwrapped.version}"

    [custom]
    ${lib.concatStringsSep "\n" (lib.mapAttrsToList (key: value: "${key} = ${builtins.toJSON value}") entry)}
  '';
in
{
  version = lock.version or "custom";
  script = ''
    export GDEXTEST_CACHE_DIR=$(mktemp -d)
    pinned=$(mktemp -d)
    cp ${localLock} "$pinned/gdextest.lock"
    touch "$pinned/.gdextest.toml"
    # A build has a terminal, and a progress bar would litter its log.
    engine=$(TERM=dumb ${unwrapped}/bin/gdextest --project-root "$pinned" godot path --locked --offline)
  '';
}
