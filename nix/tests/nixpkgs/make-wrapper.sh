#!/usr/bin/env bash
# makeWrapper PROGRAM WRAPPER FLAG..., with the flags that the flake uses.
makeWrapper() {
  local program=$1 wrapper=$2
  shift 2
  [[ -f $program && -x $program ]] || { echo "makeWrapper: $program is not a program" >&2 && return 1; }
  mkdir -p "$(dirname "$wrapper")"
  {
    echo "#!$(type -P bash) -e"
    while [[ $# -gt 0 ]]; do
      case $1 in
        --prefix) echo "export $2=${4@Q}\${$2:+$3\$$2}" && shift 4 ;;
        --set-default) echo "export $2=\${$2-${3@Q}}" && shift 3 ;;
        *) echo "makeWrapper: the stand-in has no $1" >&2 && return 1 ;;
      esac
    done
    echo "exec ${program@Q} \"\$@\""
  } >"$wrapper"
  chmod +x "$wrapper"
}
