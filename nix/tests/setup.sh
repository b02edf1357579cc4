#!/usr/bin/env bash
# Lays out what the checks share: tools, an engine release, the stand-in, and a Nix that is cut off.
# shellcheck disable=SC2034,SC2154 # nix/test and the checks share these variables

set_up() {
  install_tools
  bare=$repository/target/debug/gdextest
  [[ -x $bare ]] || cargo build --locked
  cargo fetch --quiet --locked
  cargo fetch --quiet --locked --manifest-path examples/Cargo.toml
  publish_engine "$(scripts/find-godot)"
  export GDEXTEST_MIRROR=file://$state/mirror
  unset GDEXTEST_ENGINE_PATCHER GDEXTEST_RENDER_TOOLS GODOT

  borrow_compiled runtime target/runtime-build/runtime
  borrow_compiled dev target/debug
  borrow_compiled tests examples/target/debug
  cargo_home=${CARGO_HOME:-$HOME/.cargo}
  cargo_settings=(CARGO_HOME="$cargo_home" CARGO_NET_OFFLINE=true CARGO_PROFILE_DEV_DEBUG=line-tables-only
    CARGO_BUILD_BUILD_DIR="$state/compiled/tests")
  configure_nix
  flake=$scratch/flake
  copy_repository "$flake"
}

install_tools() {
  scripts/need nix=nix-bin c++=build-essential make cmake scons patchelf git jq zip bwrap=bubblewrap
  scripts/need-renderer
  PATH=$(nix/install-linters)$PATH
}

# Publishes the real engine in the shape of an official release. Like one of those on NixOS, it asks
# for a loader that is not there, except inside `with_host_loader`.
publish_engine() {
  local program=$1 bundled='' tag name stamp suffix
  if [[ -f ${program%/*}/lib/godot.bin ]]; then
    bundled=${program%/*}/lib
    program=$bundled/godot.bin
    libraries=$state/mirror/libraries
  else
    libraries=$(dirname "$(realpath "$(patchelf --print-interpreter "$program")")")
  fi
  loader=$(basename "$(patchelf --print-interpreter "$program")")
  [[ $("$1" --headless --version) =~ ([0-9]+\.[0-9]+(\.[0-9]+)?)\.([a-z]+[0-9]*) ]]
  engine_version=${BASH_REMATCH[0]}
  tag=${BASH_REMATCH[1]}-${BASH_REMATCH[3]}
  release=${tag%-stable}
  rm -f "$state/host-loader"

  stamp="$state $(stat -Lc '%n %s %Y' "$program")"
  [[ $(cat "$state/mirror/stamp" 2>/dev/null) != "$stamp" ]] || return 0
  rm -rf "$state/mirror"
  mkdir -p "$state/mirror/$tag"
  [[ -z $bundled ]] || copy_libraries "$bundled"
  name=Godot_v${tag}_linux.$(uname -m | sed s/aarch64/arm64/)
  install -m 755 "$program" "$scratch/$name"
  patchelf --set-interpreter "$state/host-loader/$loader" --force-rpath --set-rpath "$state/host-loader" "$scratch/$name"
  (
    cd "$state/mirror/$tag" || exit
    # A lock names the archives of every platform.
    for suffix in linux.x86_64.zip linux.arm64.zip macos.universal.zip win64.exe.zip windows_arm64.exe.zip export_templates.tpz; do
      echo "$suffix" >"Godot_v${tag}_$suffix"
    done
    rm "$name.zip"
    zip -q0jm "$name.zip" "$scratch/$name"
    sha512sum Godot_* >SHA512-SUMS.txt
  )
  echo "$stamp" >"$state/mirror/stamp"
}

# Debian's libpulse has a RUNPATH of its own, which would hide the engine's from it.
copy_libraries() {
  mkdir "$libraries"
  cp "$1"/*.so* "$libraries"
  find "$libraries" -name 'libpulse*' -exec patchelf --remove-rpath {} \;
}

with_host_loader() {
  local status=0
  ln -s "$libraries" "$state/host-loader"
  "$@" || status=$?
  rm "$state/host-loader"
  return $status
}

pin_engine() {
  "$bare" --project-root "$1" godot pin "$release" --refresh 2>/dev/null
}

# Starts a build folder of the stand-in from one of the host's. A copy, so that no build of the
# host's can ever take the sandbox's output for its own.
borrow_compiled() {
  local to=$state/compiled/$1 part
  [[ ! -d $to ]] || return 0
  rm -rf "$to.new"
  mkdir -p "$to.new/${2##*/}"
  for part in .fingerprint build deps; do
    [[ ! -d $2/$part ]] || cp -a --reflink=auto "$2/$part" "$to.new/${2##*/}"
  done
  mv "$to.new" "$to"
}

configure_nix() {
  local sysroot formatter path visible=()
  sysroot=$(rustc --print sysroot)
  formatter=$(dirname "$(command -v nixpkgs-fmt)")
  system=$(uname -m)-linux
  cp -r nix/tests/nixpkgs "$scratch/nixpkgs"
  jq -n --arg bash "$BASH" --arg path "$sysroot/bin:$formatter:/usr/bin:/bin" --arg libraries "$libraries" \
    --arg loader "$loader" --arg cargoHome "$cargo_home" --arg compiled "$state/compiled" \
    --arg mirror "$state/mirror" '$ARGS.named' >"$scratch/nixpkgs/host.json"

  for path in /usr /bin /lib /lib64 /etc/alternatives "$sysroot" "$formatter" "$libraries" "$cargo_home" "$state"/{compiled,mirror}; do
    [[ ! -e $path || $path == /usr/* || $path == "$state"/mirror/* ]] || visible+=("$path")
  done
  mkdir -p "$scratch"/{etc,home,path} "$state"/{nix,roots}
  echo '{"version": 2, "flakes": []}' >"$scratch/etc/registry.json"
  cat >"$scratch/etc/nix.conf" <<CONF
experimental-features = nix-command flakes
substituters =
flake-registry = $scratch/etc/registry.json
build-users-group =
sandbox = true
sandbox-fallback = false
sandbox-paths = ${visible[*]}
warn-dirty = false
CONF
  # Nix reads a flake in a git repository through git. Nothing else of the host's is on PATH.
  ln -s "$(command -v git)" "$scratch/path/git"
}

# The files that git would keep, as they are now, with the lock moved to the engine that is at hand.
copy_repository() {
  mkdir "$1"
  git -C "$repository" ls-files -z --cached --others --exclude-standard |
    tar -C "$repository" --null --ignore-failed-read -T - -c | tar -C "$1" -xm
  pin_engine "$1"
  track "$1"
}

track() {
  git -C "$1" init --quiet
  git -C "$1" add --all
}

# Nix with an all but empty environment, no network but loopback, and a /nix of its own. Its `store`
# setting could move the store too, but Nix 2.8 then fails on templates and shells.
isolated_nix() {
  local path mounts=()
  for path in /*; do
    if [[ -L $path ]]; then
      mounts+=(--symlink "$(readlink "$path")" "$path")
    elif [[ $path != /nix ]]; then
      mounts+=(--dev-bind "$path" "$path")
    fi
  done
  bwrap --unshare-net "${mounts[@]}" --bind "$state/nix" /nix env -i \
    PATH="$scratch/path" HOME="$scratch/home" NIX_CONF_DIR="$scratch/etc" "${cargo_settings[@]}" \
    GDEXTEST_MIRROR="$GDEXTEST_MIRROR" GDEXTEST_CACHE_DIR="${GDEXTEST_CACHE_DIR-}" "$(command -v nix)" "$@"
}

# Usage: ours 'SUBCOMMAND' ARGUMENT..., on this repository's flake.
ours() {
  # shellcheck disable=SC2086 # a subcommand can be two words
  isolated_nix $1 --no-write-lock-file --override-input nixpkgs "path:$scratch/nixpkgs" "${@:2}"
}

# The same, on a flake that has this repository's as an input.
theirs() {
  # shellcheck disable=SC2086
  isolated_nix $1 --no-write-lock-file --override-input gdextest "git+file://$flake" \
    --override-input gdextest/nixpkgs "path:$scratch/nixpkgs" "${@:2}"
}

# Usage: output ours|theirs INSTALLABLE
# Builds it, keeps it for the next run, and prints where it is outside Nix's own mount of the store.
output() {
  local link=$state/roots/${2##*[#.]}
  "$1" build --print-build-logs --out-link "$link" "$2" || return
  echo "$state$(readlink "$link")"
}

# Every change to the sources would otherwise leave a CLI and an engine behind.
collect_garbage() {
  # The SDK is compiled anew for each temporary folder that it is in.
  rm -rf "$state"/compiled/tests/debug/{incremental,deps/*gdextest*,.fingerprint/gdextest*}
  isolated_nix store gc --quiet --option keep-outputs true >"$scratch/log" 2>&1 || cat "$scratch/log" >&2
}
