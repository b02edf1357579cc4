# The display and the software drivers of the tests that render, laid out as runner/src/render/tools.rs wants them.
{ lib, pkgs, runCommand, mesa, xvfb }:
runCommand "gdextest-render-tools" { } ''
  mkdir -p "$out"/{bin,lib}
  ln -s ${xvfb}/bin/Xvfb "$out/bin/"
  ln -s ${mesa}/share "$out/"
  ln -s ${mesa}/lib/dri "$out/lib/"
  IFS=: read -ra folders <<<${lib.makeLibraryPath ([ mesa ] ++ import ./window-libraries.nix pkgs)}
  for folder in "''${folders[@]}"; do
    for library in "$folder"/*.so*; do
      if [[ -e $library ]]; then ln -sf "$library" "$out/lib/"; fi
    done
  done
''
