# Everything that the flake and its overlay offer, made from one package set.
pkgs:
let
  buildMember = pkgs.callPackage ./member.nix { };
  patcher = pkgs.callPackage ./patcher.nix { };
  gcov = pkgs.callPackage ./gcov.nix { };
  renderTools = pkgs.callPackage ./render-tools.nix { };
  unwrapped = pkgs.callPackage ./cli.nix { inherit buildMember runtime; };
  installEngine = pkgs.callPackage ./install-engine.nix { inherit unwrapped; };

  runtime = pkgs.callPackage ./runtime.nix { inherit buildMember; };
  gdextest = pkgs.callPackage ./wrapper.nix { inherit gcov patcher renderTools unwrapped; };
in
{
  inherit gdextest runtime;
  lib = {
    mkEngine = pkgs.callPackage ./engine.nix { inherit installEngine patcher; };
    mkCheck = pkgs.callPackage ./check.nix { inherit installEngine; defaultGdextest = gdextest; };
  };
}
