{
  description = "Calls the overlay and `lib` as another project would; nix/test adds the files that it names";

  inputs.gdextest.url = "flake:gdextest";
  inputs.nixpkgs.follows = "gdextest/nixpkgs";

  outputs = { gdextest, nixpkgs, ... }: {
    packages = builtins.mapAttrs
      (system: ours:
        let
          pkgs = nixpkgs.legacyPackages.${system}.extend gdextest.overlays.default;
          engine = lockFile: pkgs.gdextestLib.mkEngine { inherit lockFile; };
        in
        {
          inherit (pkgs) gdextest gdextest-runtime;
          shard-0 = ours.mkCheck { src = gdextest; args = [ "--shard" "0/2" ]; };
          shard-1 = ours.mkCheck { src = ./.; root = "nested"; args = [ "--shard" "1/2" ]; };
          with-tool = pkgs.gdextest.override { extraTools = [ pkgs.patchelf ]; };
          custom = engine ./custom.lock;
          foreign = engine ./foreign.lock;
          missing = engine ./missing.lock;
          newer = engine ./newer.lock;
          wrong-sum = engine ./wrong-sum.lock;
        })
      gdextest.lib;
  };
}
