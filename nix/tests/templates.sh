#!/usr/bin/env bash
# Checks of the templates, by the steps of their welcome texts.
# shellcheck disable=SC2154 # set by nix/test and setup.sh

# Enters a new project. `nix flake init` cannot override an input, and a template needs none.
start_from() {
  mkdir project
  cd project || return
  isolated_nix flake init --template "$flake#$1"
  track .
}

# Usage: passes_and_can_fail FILE SED_SCRIPT, where the script breaks the project's one test.
passes_and_can_fail() {
  pin_engine .
  track .
  contains "$(theirs run . -- test)" '[  PASSED  ] 1 test'
  track .
  jq -e '.totals.pass == 1' "$(output theirs ".#checks.$system.tests")/results.json"
  theirs 'flake check'
  sed -i "$2" "$1"
  fails_with '[  FAILED  ]' theirs 'flake check' --print-build-logs
}

check_template_rust_passes_and_can_fail() {
  start_from rust
  theirs run . -- init
  rm -f Cargo.lock
  track .
  fails_with 'no Cargo.lock' theirs build --no-link ".#checks.$system.tests"
  # The versions that are already downloaded and compiled.
  cp "$flake/examples/Cargo.lock" .
  passes_and_can_fail src/engine_tests.rs 's/expect!(node/expect!(!node/'
}

check_template_cpp_has_a_current_lock() {
  start_from cpp
  rm gdextest.lock
  "$bare" godot pin --offline
  git diff --exit-code
}
check_template_cpp_passes_and_can_fail() { start_from cpp; passes_and_can_fail tests/smoke.cpp 's/(true)/(false)/'; }

check_template_cpp_check_keeps_its_coverage() {
  start_from cpp
  echo 'inline bool holds() { return true; }' >holds.h
  sed -i -e '1i #include "holds.h"' -e 's/(true)/(holds())/' tests/smoke.cpp
  sed -i 's/src = self;/& args = [ "--coverage" ];/' flake.nix
  pin_engine .
  track .
  grep -x DA:1,1 "$(output theirs ".#checks.$system.tests")/coverage/lcov.info"
}

check_template_runs_suites_with_no_native_code() {
  start_from cpp
  git ls-files | grep -v '^flake.nix$' | xargs git rm --quiet --force
  mkdir addons tests
  cp -r "$flake/cli/tests/stand-ins/gut" addons
  echo 'config_version=5' >project.godot
  printf 'extends "res://addons/gut/test.gd"\nfunc test_a():\n\tassert_eq(1, 1)\n' >tests/test_a.gd
  printf 'extends SceneTree\nfunc _init():\n\tquit(0)\n' >run_tests.gd
  "$bare" init --gdscript
  pin_engine .
  track .
  jq -e '.totals.pass == 3' "$(output theirs ".#checks.$system.tests")/results.json"
  sed -i 's/1, 1/1, 2/' tests/test_a.gd
  fails_with '1 is not 2' theirs 'flake check' --print-build-logs
}

check_template_renders_in_the_sandbox() {
  start_from cpp
  git ls-files | grep -v '^flake.nix$' | xargs git rm --quiet --force
  echo 'config_version=5' >project.godot
  cat >paint_test.gd <<'SCRIPT'
extends GdextestSuite
func test_paint():
	RenderingServer.set_default_clear_color(Color.BLUE)
	expect_screenshot(await ctx.screenshot(), RenderingServer.get_current_rendering_method())
SCRIPT
  local method
  for method in gl_compatibility forward_plus; do
    printf '[gdextest]\nfixture.project = "."\nhost.mode = "render"\nhost.rendering_method = "%s"\n' $method >.gdextest.toml
    pin_engine .
    track .
    contains "$(theirs run . -- test --update-snapshots 2>&1)" "stored __screenshots__/$method.png"
    track .
    contains "$(jq -r .run.renderer "$(output theirs ".#checks.$system.tests")/results.json")" "$method, "
  done
  sed -i s/BLUE/RED/ paint_test.gd
  fails_with 'the screenshot differs' theirs 'flake check' --print-build-logs
}
