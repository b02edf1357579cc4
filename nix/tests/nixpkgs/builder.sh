#!/usr/bin/env bash
# The stand-in's phases.
# shellcheck disable=SC1091,SC2154 # Nix sets the derivation's attributes
set -euo pipefail

# A hook is a function or an attribute of that name.
runHook() {
  if declare -F "$1" >/dev/null; then "$1"; fi
  eval "${!1-}"
}

source "$stdenv/setup"
if [[ -v buildCommand ]]; then
  eval "$buildCommand"
else
  cp -r "$src" source
  chmod -R u+w source
  cd source
  runHook postPatch
  eval "$buildPhase"
  [[ -n ${dontInstall-} ]] || eval "$installPhase"
fi
exit 0
