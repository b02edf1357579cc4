# What Godot opens in order to draw in an X11 window.
pkgs:
with pkgs; [
  libGL
  libx11
  libxcursor
  libxext
  libxi
  libxinerama
  libxkbcommon
  libxrandr
  libxrender
  vulkan-loader
]
