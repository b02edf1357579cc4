#!/usr/bin/env bash
# Checks of the flake's outputs, with the real engine.
# shellcheck disable=SC2154 # set by nix/test and setup.sh

# In another checkout than Nix's runs, and on a host that has the engine's loader.
bare_gdextest() {
  [[ -d $scratch/checkout ]] || copy_repository "$scratch/checkout"
  with_host_loader env "${cargo_settings[@]}" "$bare" --project-root "$scratch/checkout" "$@"
}

bare_results() {
  [[ -s $scratch/bare.json ]] || bare_gdextest test --locked --reproducible --json "$scratch/bare.json" >&2 || return
  echo "$scratch/bare.json"
}

# Usage: nix_gdextest ARGUMENT..., in the flake's own folder.
nix_gdextest() {
  (cd "$flake" && ours run .#gdextest -- "$@")
}

# First in the order of names, so that the builds are timed here.
check_flake_builds_its_packages() {
  local cli runtime
  runtime=$(output ours "$flake#runtime")
  test -s "$runtime/lib/libgdextest_runtime.so"
  cli=$(output ours "$flake#gdextest")
  grep -q gdextest "$cli/share/zsh/site-functions/_gdextest"
  same "$(ours run "$flake" -- --version)" "$("$bare" --version)"
}

check_flake_run_gives_the_bare_results() {
  nix_gdextest test --locked --reproducible --json "$PWD/nix.json"
  jq -e '.totals.pass > 0 and .run.engine.pinned' nix.json
  cmp nix.json "$(bare_results)"
}

check_flake_run_gives_the_bare_fixture() {
  nix_gdextest fixture --locked --out "$PWD/nix" >nix.txt
  bare_gdextest fixture --locked --out "$PWD/bare" >bare.txt
  tail -n 1 nix.txt | grep -E '[0-9a-f]{64}'
  same "$(tail -n 1 nix.txt)" "$(tail -n 1 bare.txt)"
}

check_flake_run_starts_an_engine_that_the_bare_binary_cannot() {
  fails_with 'On NixOS' env "${cargo_settings[@]}" "$bare" --project-root "$flake" test
  contains "$(nix_gdextest godot run -- --headless --version)" "$engine_version"
  contains "$(patchelf --print-interpreter "$(nix_gdextest godot path)")" /nix/store/
  nix_gdextest godot verify
}

check_flake_godot_is_the_locked_engine() {
  output ours "$flake#godot"
  contains "$(ours run "$flake#godot" -- --headless --version)" "$engine_version"
}

# This also evaluates every output for all four systems.
check_flake_check_gives_the_bare_results() {
  ours 'flake check' --print-build-logs "$flake"
  cmp "$(output ours "$flake#checks.$system.tour")/results.json" "$(bare_results)"
}

check_flake_shell_has_the_tools_and_the_patcher() {
  ours print-dev-env "$flake" >shell.sh
  local tool
  for tool in cargo rustc cc gcov scons cmake clippy rustfmt; do grep -E "^PATH=.*-$tool/bin" shell.sh; done
  grep -E '^GDEXTEST_ENGINE_PATCHER=.*/nix/store/' shell.sh
}

check_flake_sources_leave_out_only_what_is_not_compiled() {
  copy_repository copy
  recipe() { ours eval --raw "$PWD/copy#gdextest.drvPath"; }
  local before after
  before=$(recipe)
  echo changed >>copy/docs/engine.md
  same "$(recipe)" "$before"
  mkdir copy/new-crate
  touch copy/new-crate/addon.gd
  track copy
  after=$(recipe)
  [[ $after != "$before" ]]
}

# Lays out nix/tests/consumer in ./consumer.
consumer() {
  cp -r "$flake/nix/tests/consumer" .
  pin_loaderless_program
  cp gdextest.lock consumer/custom.lock
  sed -E "s/^sha256 = .*/sha256 = \"$(printf '%064d' 1)\"/" gdextest.lock >consumer/wrong-sum.lock
  sed 's/^format = 1/format = 2/' gdextest.lock >consumer/newer.lock
  sed "s/platforms.$system/platforms.riscv64-linux/" "$flake/gdextest.lock" >consumer/foreign.lock
  track consumer
}

check_lib_overlay_gives_the_same_packages() {
  consumer
  local cli runtime
  cli=$(ours eval --raw "$flake#gdextest.drvPath")
  runtime=$(ours eval --raw "$flake#runtime.drvPath")
  same "$(theirs eval --raw ./consumer#gdextest.drvPath)" "$cli"
  same "$(theirs eval --raw ./consumer#gdextest-runtime.drvPath)" "$runtime"
}

check_lib_override_adds_a_tool() {
  consumer
  grep -- -patchelf/bin "$(output theirs ./consumer#with-tool)/bin/gdextest"
}

check_lib_shards_merge_into_the_bare_results() {
  consumer
  copy_repository consumer/nested
  rm -rf consumer/nested/.git
  track consumer
  local first second whole
  first=$(output theirs ./consumer#shard-0)/results.json
  second=$(output theirs ./consumer#shard-1)/results.json
  whole=$(bare_results)
  "$bare" report "$first" "$second" --json merged.json
  same "$(jq -c '[.totals, .digest]' merged.json)" "$(jq -c '[.totals, .digest]' "$whole")"
}

check_lib_engine_takes_a_custom_pin() {
  consumer
  same "$(theirs run ./consumer#custom)" 'it runs'
}

check_lib_engine_refuses_a_bad_lock() {
  consumer
  fails_with 'hash mismatch' theirs build --no-link ./consumer#wrong-sum
  fails_with 'add the lock to git' theirs build --no-link ./consumer#missing
  fails_with 'format that this gdextest cannot read' theirs build --no-link ./consumer#newer
  fails_with "names no engine for $system" theirs build --no-link ./consumer#foreign
}
