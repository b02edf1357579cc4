# `mkCheck`: a derivation that runs a project's tests in the sandbox, and builds only if they pass.
{ lib, stdenv, rustPlatform, installEngine, defaultGdextest }:
{ src
, name ? "gdextest-check"
, root ? "."
, args ? [ ]
, cargoLock ? { }
, gdextest ? defaultGdextest
, nativeBuildInputs ? [ ]
, ...
}@attributes:
let
  inSource = path: "${src}/${path}";
  has = path: builtins.pathExists (inSource path);

  configFile = "${root}/.gdextest.toml";
  config = lib.optionalAttrs (has configFile) (lib.importTOML (inSource configFile));
  # The setting names the manifest or its folder.
  crate = lib.removeSuffix "/Cargo.toml" "${root}/${config.gdextest.cargo.manifest or "Cargo.toml"}";

  workspaceOf = folder:
    if has "${folder}/Cargo.lock" then folder
    else if dirOf folder != folder then workspaceOf (dirOf folder)
    else throw "gdextest: the crate has no Cargo.lock in `src`: run the tests once, and add it to git";
  cargoRoot = workspaceOf crate;

  coverage = lib.optionalString (builtins.elem "--coverage" args) ''--coverage-dir "$out/coverage"'';

  isRust = has "${crate}/Cargo.toml";
  crates = lib.optionalAttrs isRust {
    inherit cargoRoot;
    cargoDeps = rustPlatform.importCargoLock
      ({ lockFile = inSource "${cargoRoot}/Cargo.lock"; } // cargoLock);
  };
in
stdenv.mkDerivation (crates // {
  inherit name;
  nativeBuildInputs = [ gdextest ] ++ lib.optional isRust rustPlatform.cargoSetupHook ++ nativeBuildInputs;

  # The CLI drives the project's own build, and the output holds only reports.
  dontConfigure = true;
  dontInstall = true;
  dontFixup = true;
  # The engine reports to the CLI over loopback.
  __darwinAllowLocalNetworking = true;

  buildPhase = ''
    runHook preBuild
    export HOME=$(mktemp -d)
    ${(installEngine (inSource "${root}/gdextest.lock")).script}
    mkdir "$out"
    gdextest --project-root ${lib.escapeShellArg root} test --locked --offline --reproducible \
      --json "$out/results.json" --junit "$out/results.xml" ${coverage} ${lib.escapeShellArgs args}
    runHook postBuild
  '';
} // removeAttrs attributes [ "root" "args" "cargoLock" "gdextest" "nativeBuildInputs" ])
