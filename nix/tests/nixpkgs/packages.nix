# The packages and builders that the flake calls. Programs are links to the host's, and "glibc" is
# the folder of libraries that the real engine runs on.
{ host, lib, system }:
let
  inherit (builtins) functionArgs intersectAttrs;
  isLinux = builtins.match ".*-linux" system != null;

  # The last command of a bare `bash -c` is sometimes killed for closing its output early.
  bare = name: attributes: script: derivation (attributes // {
    inherit name system;
    builder = host.bash;
    args = [ "-euc" "${script}\nexit 0" ];
    PATH = host.path;
  });
  programs = name: commands: bare name { inherit commands; } ''
    mkdir -p $out/bin
    for command in $commands; do
      found=$(type -P "$command")
      ln -s "$found" $out/bin/"$command"
    done
  '';
  hook = name: script: bare name { inherit script; } ''
    mkdir -p $out/nix-support
    echo "$script" >$out/nix-support/setup-hook
  '';
  engineLibraries = bare "glibc" { } "mkdir $out; ln -s ${host.libraries} $out/lib";

  # Cargo finds crates in the host's cache, and compiled dependencies in a folder that outlives the
  # build. The workspace's own crates are compiled every time, since unpacking gives them new mtimes.
  cargoSetupHook = hook "cargo-setup-hook" ''
    export CARGO_HOME=${host.cargoHome} CARGO_NET_OFFLINE=true CARGO_PROFILE_DEV_DEBUG=line-tables-only
    export CARGO_BUILD_BUILD_DIR=${host.compiled}/''${standInBuildDir-tests}
    postPatch() { cmp "''${cargoRoot-.}/Cargo.lock" "$cargoDeps/Cargo.lock"; }
  '';
  importCargoLock = { lockFile }: bare "cargo-vendor-dir" { } "mkdir $out; cp ${lockFile} $out/Cargo.lock";

  base = pkgs: rec {
    inherit lib pkgs;

    callPackage = file: given:
      let
        function = import file;
        result = function (intersectAttrs (functionArgs function) pkgs // given);
      in
      if builtins.isAttrs result then result // { override = more: callPackage file (given // more); } else result;

    bash = programs "bash" [ "bash" "sh" ];
    cargo = programs "cargo" [ "cargo" ];
    clippy = programs "clippy" [ "cargo-clippy" ];
    cmake = programs "cmake" [ "cmake" ];
    coreutils = programs "coreutils" [ "basename" "cat" "chmod" "cp" "dirname" "env" "ln" "mkdir" "mktemp" "mv" "realpath" "rm" "touch" "uname" ];
    gnumake = programs "gnumake" [ "make" ];
    llvmPackages.llvm = programs "llvm" [ "llvm-cov" ];
    mesa = bare "mesa" { } ''
      mkdir -p $out/lib $out/share/vulkan/icd.d
      ln -s /usr/lib/"$(uname -m)"-linux-gnu/{dri,libGLX_mesa.so.0} $out/lib
      ln -s /usr/share/vulkan/icd.d/lvp_icd.* $out/share/vulkan/icd.d
    '';
    nixpkgs-fmt = programs "nixpkgs-fmt" [ "nixpkgs-fmt" ];
    patchelf = programs "patchelf" [ "patchelf" ];
    rustc = programs "rustc" [ "rustc" ];
    rustfmt = programs "rustfmt" [ "rustfmt" ];
    scons = programs "scons" [ "scons" ];
    xvfb = programs "xvfb" [ "Xvfb" ];

    stdenv = {
      hostPlatform = {
        inherit isLinux system;
        isDarwin = !isLinux;
        extensions.sharedLibrary = if isLinux then ".so" else ".dylib";
      };
      cc = programs "cc" [ "ar" "as" "c++" "cc" "g++" "gcc" "ld" "ranlib" ] // {
        bintools.dynamicLinker = "${engineLibraries}/lib/${host.loader}";
        libc = engineLibraries;
        cc = bare "gcc" { } "mkdir -p $out/bin; ln -s ${host.libraries} $out/lib; ln -s $(type -P gcov) $out/bin/gcov";
        isClang = !isLinux;
      };
      mkDerivation = { meta ? { }, passthru ? { }, env ? { }, ... }@attributes:
        derivation
          (removeAttrs attributes [ "meta" "passthru" "env" ] // env // {
            inherit system;
            builder = host.bash;
            args = [ ./builder.sh ];
            outputs = [ "out" ];
            stdenv = bare "stdenv" { } "mkdir $out; cp ${./setup.sh} $out/setup";
            initialPath = [ bash coreutils stdenv.cc (programs "diffutils" [ "cmp" ]) ];
          }) // passthru // { inherit meta; };
    };

    runCommand = name: attributes: buildCommand: stdenv.mkDerivation (attributes // { inherit name buildCommand; });
    mkShell = { packages, env ? { } }: runCommand "nix-shell" { inherit env; nativeBuildInputs = packages; } "touch $out";
    writeText = name: text: bare name { inherit text; } ''printf %s "$text" >$out'';
    writeShellScript = name: text: bare name { inherit text; } ''
      printf '#!%s\n%s' ${bash}/bin/bash "$text" >$out
      chmod +x $out
    '';
    makeWrapper = hook "make-wrapper" "source ${./make-wrapper.sh}";

    # Every URL is served from one local folder, by its last part. Nix still checks the sum.
    fetchurl = { name, url, sha256 ? null, sha512 ? null }: bare name
      {
        outputHashAlgo = if sha256 == null then "sha512" else "sha256";
        outputHash = if sha256 == null then sha512 else sha256;
      } "cp ${host.mirror}/*/${lib.escapeShellArg (baseNameOf url)} $out";

    rustPlatform = {
      inherit cargoSetupHook importCargoLock;
      buildRustPackage = { pname, version, cargoLock, buildType ? "release", ... }@attributes:
        let
          # Optimising the CLI's dependencies would take minutes, and the host has them unoptimised.
          profile = if buildType == "release" then "dev" else buildType;
        in
        stdenv.mkDerivation (removeAttrs attributes [ "cargoLock" ] // {
          name = "${pname}-${version}";
          nativeBuildInputs = [ cargo rustc cargoSetupHook ];
          cargoDeps = importCargoLock cargoLock;
          standInBuildDir = profile;
          buildPhase = "cargo build --locked --profile ${profile} $cargoBuildFlags";
          installPhase = ''
            mkdir -p $out/bin $out/lib
            for file in target/*/*; do
              if [[ $file == *.so ]]; then cp "$file" $out/lib
              elif [[ -f $file && -x $file ]]; then cp "$file" $out/bin
              fi
            done
          '';
        });
    };
  } // lib.genAttrs
    [
      "alsa-lib"
      "dbus"
      "fontconfig"
      "libGL"
      "libiconv"
      "libpulseaudio"
      "libx11"
      "libxcursor"
      "libxext"
      "libxi"
      "libxinerama"
      "libxkbcommon"
      "libxrandr"
      "libxrender"
      "udev"
      "vulkan-loader"
      "wayland"
    ]
    (name: bare name { } "mkdir -p $out/lib");

  close = layers:
    let pkgs = layers pkgs // { extend = overlay: close (final: layers final // overlay final (layers final)); };
    in pkgs;
in
close base
