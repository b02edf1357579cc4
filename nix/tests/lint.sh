#!/usr/bin/env bash
# Checks that read the sources.
# shellcheck disable=SC2154 # set by nix/test and setup.sh

check_lint_nix_code_is_formatted() {
  nixpkgs-fmt --check "$flake/flake.nix" "$flake/nix"
  echo '{a=1;}' >bad.nix
  fails_with bad.nix nixpkgs-fmt --check bad.nix
}

check_lint_nix_code_has_nothing_unused() {
  deadnix --fail "$flake/flake.nix" "$flake/nix"
  echo '{ unused }: 1' >bad.nix
  fails_with unused deadnix --fail bad.nix
}

check_lint_workflow() {
  "$repository/scripts/actionlint" "$flake"/.github/workflows/*.yml
  sed 's/matrix\.os/matrix.absent/' "$flake/.github/workflows/ci.yml" >bad.yml
  fails_with '"absent" is not defined' "$repository/scripts/actionlint" bad.yml
}

# Every other check overrides the input, and so never reads its pin.
check_lint_lock_pins_the_only_input() {
  local declared
  declared=$(isolated_nix eval --impure --raw --expr "
    with builtins; toString (attrValues (mapAttrs (name: input: name + \"=\" + input.url) (import $flake/flake.nix).inputs))")
  same "$(jq -r '.nodes | del(.root) | to_entries[] | select(.value.locked | .rev and .narHash) |
    .key + "=" + (.value.original | "\(.type):\(.owner)/\(.repo)/\(.ref)")' "$flake/flake.lock")" "$declared"
}
