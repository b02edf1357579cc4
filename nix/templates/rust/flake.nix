{
  description = "A Godot extension, tested with gdextest";

  # A name for Nix's registry to resolve. Replace it with the address of your copy of gdextest.
  inputs.gdextest.url = "flake:gdextest";
  inputs.nixpkgs.follows = "gdextest/nixpkgs";

  outputs = { self, gdextest, nixpkgs }:
    let
      eachSystem = nixpkgs.lib.genAttrs (builtins.attrNames gdextest.packages);
    in
    {
      # nix run . -- test
      apps = eachSystem (system: { default = gdextest.apps.${system}.gdextest; });

      # nix run .#godot
      packages = eachSystem (system: {
        godot = gdextest.lib.${system}.mkEngine { lockFile = ./gdextest.lock; };
      });

      # nix flake check
      checks = eachSystem (system: {
        tests = gdextest.lib.${system}.mkCheck { src = self; };
      });

      # nix develop
      devShells = eachSystem (system:
        let cli = gdextest.packages.${system}.gdextest;
        in { default = nixpkgs.legacyPackages.${system}.mkShell { packages = [ cli ] ++ cli.tools; }; });
    };
}
