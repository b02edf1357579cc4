#!/usr/bin/env bash
# Assertions for the checks.

same() {
  [[ $1 == "$2" ]] || { echo "expected '$2', got '$1'" >&2 && return 1; }
}

contains() {
  [[ $1 == *"$2"* ]] || { echo "expected '$2' in: $1" >&2 && return 1; }
}

# Usage: fails_with TEXT COMMAND...
fails_with() {
  local text=$1 output
  shift
  if output=$("$@" 2>&1); then
    echo "expected a failure of: $*"$'\n'"$output" >&2
    return 1
  fi
  contains "$output" "$text"
}
