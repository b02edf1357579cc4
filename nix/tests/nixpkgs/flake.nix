{
  description = "A stand-in for nixpkgs, made of this machine's tools, for nix/test alone";

  outputs = _:
    let
      lib = import ./lib.nix;
      # nix/test writes this file into its copy of the folder.
      host = builtins.fromJSON (builtins.readFile ./host.json);
    in
    {
      inherit lib;
      # Every system evaluates. Only the host's builds.
      legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ]
        (system: import ./packages.nix { inherit host lib system; });
    };
}
