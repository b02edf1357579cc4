#!/usr/bin/env bash
# Checks of the CLI's patched copy, with a small ELF program in place of the engine.
# shellcheck disable=SC2154 # set by nix/test and setup.sh

# Pins, in this folder, a program whose loader is missing. The lock names it through a link.
pin_loaderless_program() {
  local archive=$state/mirror/custom/loaderless.tar.gz
  mkdir -p tree/bin "${archive%/*}"
  printf '#include <stdio.h>\nint main(void) { return puts("it runs") < 0; }\n' |
    cc -x c - -o tree/bin/program -Wl,--dynamic-linker=/no/such/loader
  ln -s bin/program tree/link
  tar -C tree --sort=name --mtime=@0 -czf "$archive" bin link
  cat >.gdextest.toml <<CONFIG
[gdextest.engine]
url = "file://$archive"
sha256 = "$(sha256sum <"$archive" | cut -d ' ' -f 1)"
executable = "link"
CONFIG
  "$bare" godot pin
}

# Usage: use_patcher [SHELL CODE TO RUN FIRST]. Each call of it adds a line to ./calls.
use_patcher() {
  cat >patcher <<PATCHER
#!/bin/sh
echo called >>"$PWD/calls"
${1-}
patchelf --set-interpreter "$(patchelf --print-interpreter "$BASH")" "\$(realpath "\$1")"
PATCHER
  chmod +x patcher
  export GDEXTEST_ENGINE_PATCHER=$PWD/patcher
}

calls() { wc -l <calls; }
copies() { find cache/patched-v1 -mindepth 1 -maxdepth 1 -type d | wc -l; }

check_patch_absent_explains_the_missing_loader() {
  pin_loaderless_program
  fails_with 'On NixOS' "$bare" godot run
  GDEXTEST_ENGINE_PATCHER='' fails_with 'On NixOS' "$bare" godot run
}

check_patch_runs_a_copy_and_spares_the_verified_files() {
  pin_loaderless_program
  local verified
  verified=$("$bare" godot path)
  use_patcher
  same "$("$bare" godot run)" 'it runs'
  cmp "$verified" tree/bin/program
  "$bare" godot verify
}

check_patch_is_made_once_by_eight_runs_and_reused() {
  pin_loaderless_program
  use_patcher 'sleep 0.5'
  local run
  for run in {1..8}; do "$bare" godot run >"run-$run" & done
  wait
  same "$(cat run-* | grep -cx 'it runs')" 8
  same "$("$bare" godot run)" 'it runs'
  same "$(calls)" 1
}

check_patch_is_made_again_for_a_new_patcher_or_a_damaged_copy() {
  pin_loaderless_program
  use_patcher
  "$bare" godot path
  use_patcher '# another glibc'
  local copy
  copy=$("$bare" godot path)
  same "$(calls)" 2
  echo damage >"$copy"
  same "$("$bare" godot run)" 'it runs'
  same "$(calls)" 3
}

check_patch_that_fails_or_is_killed_leaves_no_copy() {
  pin_loaderless_program
  # shellcheck disable=SC2016 # the patcher expands it: its parent is the run that this check starts
  use_patcher 'if [ -e refuse ]; then echo "no room" >&2; exit 1; fi; if [ -e die ]; then kill -9 $PPID; exit; fi'
  touch refuse
  fails_with 'no room' "$bare" godot run
  same "$(copies)" 0
  mv refuse die
  fails_with '' "$bare" godot run
  rm die
  same "$("$bare" godot run)" 'it runs'
  same "$(copies)" 1
  GDEXTEST_ENGINE_PATCHER=absent fails_with GDEXTEST_ENGINE_PATCHER "$bare" godot run
}

check_patch_prune_keeps_only_the_copy_in_use() {
  pin_loaderless_program
  use_patcher
  "$bare" godot path
  use_patcher '# another glibc'
  local current
  current=$("$bare" godot path)
  same "$(copies)" 2
  "$bare" godot prune
  same "$(copies)" 1
  test -x "$current"
  "$bare" godot prune --all
  same "$(copies)" 0
}
