#!/usr/bin/env bash
# The stand-in's $stdenv/setup: PATH holds what the derivation declares, and nothing else.
# shellcheck disable=SC2154 # Nix sets the derivation's attributes
unset PATH
for input in ${nativeBuildInputs-} $initialPath; do
  PATH+=${PATH:+:}$input/bin
  # shellcheck disable=SC1091 # it is in the store
  if [[ -f $input/nix-support/setup-hook ]]; then source "$input/nix-support/setup-hook"; fi
done
export PATH
