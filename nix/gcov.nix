# The program that reads the C++ compiler's counts of coverage. Nix's wrapper of the compiler leaves it out.
{ stdenv, runCommand, llvmPackages }:
let
  program = if stdenv.cc.isClang then "${llvmPackages.llvm}/bin/llvm-cov" else "${stdenv.cc.cc}/bin/gcov";
in
runCommand "gcov" { } ''
  test -x ${program}
  mkdir -p "$out/bin"
  ln -s ${program} "$out/bin/"
''
