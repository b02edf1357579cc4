# The part of nixpkgs' lib that the flake calls.
let
  inherit (builtins) any concatStringsSep listToAttrs replaceStrings stringLength substring;
  isWithin = folder: path: substring 0 (stringLength folder + 1) "${path}/" == "${folder}/";
in
rec {
  inherit concatStringsSep;
  genAttrs = names: make: listToAttrs (map (name: { inherit name; value = make name; }) names);
  mapAttrsToList = make: set: map (name: make name set.${name}) (builtins.attrNames set);
  optional = wanted: item: if wanted then [ item ] else [ ];
  optionals = wanted: items: if wanted then items else [ ];
  optionalAttrs = wanted: set: if wanted then set else { };
  optionalString = wanted: text: if wanted then text else "";
  importTOML = path: builtins.fromTOML (builtins.readFile path);
  escapeShellArg = text: "'${replaceStrings [ "'" ] [ "'\\''" ] (toString text)}'";
  escapeShellArgs = list: concatStringsSep " " (map escapeShellArg list);
  makeBinPath = packages: concatStringsSep ":" (map (package: "${package}/bin") packages);
  makeLibraryPath = packages: concatStringsSep ":" (map (package: "${package}/lib") packages);
  licenses.mit.spdxId = "MIT";

  removeSuffix = suffix: text:
    let kept = stringLength text - stringLength suffix;
    in if kept >= 0 && substring kept (stringLength suffix) text == suffix then substring 0 kept text else text;

  # A file set is a path, or here a test of a path's name.
  fileset =
    let
      holds = set:
        if builtins.isFunction set then set
        else if builtins.pathExists set then isWithin (toString set)
        else throw "lib.fileset: ${toString set} does not exist";
    in
    {
      maybeMissing = path: isWithin (toString path);
      unions = sets: path: any (set: holds set path) sets;
      difference = kept: dropped: path: holds kept path && !holds dropped path;
      toSource = { root, fileset }: builtins.path {
        name = "source";
        path = root;
        filter = path: _type: holds fileset path;
      };
    };
}
