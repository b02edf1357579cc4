# Builds one package of the cargo workspace.
{ lib, rustPlatform }:
let
  inherit (lib) fileset;

  # Naming what stays out means that a new crate, or a new file that is compiled in, needs no entry.
  notCompiled = [
    ../.ci
    ../.gdextest.toml
    ../.github
    ../README.md
    ../docs
    ../examples
    ../flake.lock
    ../flake.nix
    ../gdextest.lock
    ../nix
    ../scripts
    # Git ignores these, but a `path:` reference brings them along.
    ../build
    ../result
    ../target
    ../web/node_modules
  ];
in
{ package, description, ... }@attributes:
rustPlatform.buildRustPackage ({
  pname = package;
  inherit ((lib.importTOML ../Cargo.toml).workspace.package) version;

  src = fileset.toSource {
    root = ../.;
    fileset = fileset.difference ../. (fileset.unions (map fileset.maybeMissing notCompiled));
  };
  cargoLock.lockFile = ../Cargo.lock;
  cargoBuildFlags = [ "--package" package ];

  # The workspace's tests install tools and an engine. The flake's `checks` run the result instead.
  doCheck = false;

  meta = {
    inherit description;
    license = lib.licenses.mit;
  };
} // removeAttrs attributes [ "package" "description" ])
