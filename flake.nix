{
  description = "A reproducible test toolchain for Godot 4 extensions";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs = { self, nixpkgs }:
    let
      systems = [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ];
      eachSystem = make: nixpkgs.lib.genAttrs systems (system:
        let pkgs = nixpkgs.legacyPackages.${system};
        in make pkgs (import ./nix pkgs));
      app = program: description: { type = "app"; inherit program; meta = { inherit description; }; };
    in
    {
      packages = eachSystem (_: ours: {
        default = ours.gdextest;
        inherit (ours) gdextest runtime;
        godot = ours.lib.mkEngine { lockFile = ./gdextest.lock; };
      });

      apps = builtins.mapAttrs
        (_: packages: rec {
          default = gdextest;
          gdextest = app "${packages.gdextest}/bin/gdextest" "Test a Godot extension";
          godot = app "${packages.godot}/bin/godot" "The engine that this repository pins";
        })
        self.packages;

      devShells = eachSystem (pkgs: ours: {
        default = pkgs.callPackage ./nix/shell.nix { inherit (ours) gdextest; };
      });

      checks = eachSystem (_: ours: {
        tour = ours.lib.mkCheck { src = self; };
      });

      lib = eachSystem (_: ours: ours.lib);

      overlays.default = final: _prev:
        let ours = import ./nix final;
        in {
          inherit (ours) gdextest;
          gdextest-runtime = ours.runtime;
          gdextestLib = ours.lib;
        };

      templates = rec {
        default = rust;
        rust = {
          path = ./nix/templates/rust;
          description = "A Godot extension in Rust, tested with gdextest";
          welcomeText = ''
            Point `inputs.gdextest.url` in flake.nix at your copy of gdextest, then run:

                git init && git add .
                nix run . -- init
                nix run . -- test
                git add . && nix flake check
          '';
        };
        cpp = {
          path = ./nix/templates/cpp;
          description = "A C++ suite that runs inside Godot, with gdextest";
          welcomeText = ''
            Point `inputs.gdextest.url` in flake.nix at your copy of gdextest, then run:

                git init && git add .
                nix run . -- test
                nix flake check
          '';
        };
      };

      formatter = eachSystem (pkgs: _: pkgs.nixpkgs-fmt);
    };
}
