# gdextest_add_tests(<target> [SOURCES <file>...] [LIBRARIES <library>...])
#
# Adds a test library that only `cmake --build <dir> --target <target>` builds, as
# <dir>/gdextest/<target>.so, .dylib or .dll. Name it as `library` in [gdextest.build].
function(gdextest_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES")
  if(given_UNPARSED_ARGUMENTS OR NOT given_SOURCES)
    message(FATAL_ERROR "usage: gdextest_add_tests(<target> SOURCES <file>... [LIBRARIES <library>...])")
  endif()
  set(sdk "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  add_library(${target} SHARED EXCLUDE_FROM_ALL ${given_SOURCES} "${sdk}/src/gdextest.cpp" "${sdk}/src/adapter.cpp")
  target_include_directories(${target} PRIVATE "${sdk}/include")
  target_compile_definitions(${target} PRIVATE GDEXTEST_ENABLED GDEXTEST_BUILDING)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_link_libraries(${target} PRIVATE ${given_LIBRARIES} ${CMAKE_DL_LIBS})

  # godot-cpp switches exceptions off for what links to it. A linked target's flags come after the
  # target's own, so ours are on one that is linked later.
  add_library(${target}_exceptions INTERFACE)
  target_compile_options(${target}_exceptions INTERFACE $<IF:$<BOOL:${MSVC}>,/EHsc,-fexceptions>)
  target_link_libraries(${target} PRIVATE ${target}_exceptions)

  _gdextest_add_flags(${target} ${target}_exceptions)
  _gdextest_keep_symbols(${given_LIBRARIES})

  # The generator expression keeps multi-config generators from adding a folder.
  set(folder "$<1:${CMAKE_BINARY_DIR}/gdextest>")
  set_target_properties(${target} PROPERTIES
    PREFIX "" CXX_STANDARD 20 GDEXTEST_TESTS ON EXPORT_COMPILE_COMMANDS ON
    LIBRARY_OUTPUT_DIRECTORY "${folder}" RUNTIME_OUTPUT_DIRECTORY "${folder}")
endfunction()

# Adds debug information, and what else `gdextest test` has asked for in files beside the library. The compiler reads
# those, and not CMake, since configuring again can make godot-cpp compile again.
function(_gdextest_add_flags target linked_last)
  set(flags "${CMAKE_BINARY_DIR}/gdextest/gdextest-flags")
  if(NOT EXISTS "${flags}.h")
    file(WRITE "${flags}.compile" "-g -O0")
    file(WRITE "${flags}.link" "")
    file(WRITE "${flags}.h" "")
  endif()
  if(MSVC)
    file(READ "${flags}.compile" wanted)
    target_compile_options(${linked_last} INTERFACE /Z7)
    if(wanted MATCHES "-O0")
      target_compile_options(${linked_last} INTERFACE /Od)
    endif()
    target_link_options(${target} PRIVATE /DEBUG:FULL)
    return()
  endif()
  # What the project has set for all its targets must not cost the tests their lines.
  foreach(property IN ITEMS COMPILE_OPTIONS LINK_OPTIONS)
    get_property(options TARGET ${target} PROPERTY ${property})
    list(FILTER options EXCLUDE REGEX "^(-s|-Wl,-s|-Wl,--strip-all|-f(file|debug)-prefix-map=.*)$")
    set_property(TARGET ${target} PROPERTY ${property} ${options})
  endforeach()
  # The header changes with the flags, and so has the objects compiled again.
  target_compile_options(${linked_last} INTERFACE "@${flags}.compile" "SHELL:-include \"${flags}.h\"")
  target_link_options(${target} PRIVATE "@${flags}.link")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${flags}.link")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Clang expects the program to bring a sanitizer's runtime. With no sanitizer, these do nothing.
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-runtime-dir
      OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(runtimes)
      target_link_options(${target} PRIVATE
        -shared-libsan -Wno-unused-command-line-argument "LINKER:-rpath,${runtimes}")
    endif()
  endif()
endfunction()

# godot-cpp has whatever links to it stripped. This excepts test libraries, and changes no other target.
function(_gdextest_keep_symbols)
  foreach(library IN LISTS ARGN)
    if(NOT TARGET "${library}")
      continue()
    endif()
    get_target_property(aliased "${library}" ALIASED_TARGET)
    if(aliased)
      set(library "${aliased}")
    endif()
    get_target_property(is_done "${library}" GDEXTEST_KEEPS_SYMBOLS)
    if(is_done)
      continue()
    endif()
    set_property(TARGET "${library}" PROPERTY GDEXTEST_KEEPS_SYMBOLS ON)
    get_target_property(options "${library}" INTERFACE_LINK_OPTIONS)
    if(options)
      set(unless_tests "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:GDEXTEST_TESTS>>>:")
      string(REGEX REPLACE "([:;])(-s|-Wl,-S;-Wl,-x|-Wl,-S)([>;])" "\\1${unless_tests}\\2>\\3" options ";${options};")
      set_property(TARGET "${library}" PROPERTY INTERFACE_LINK_OPTIONS ${options})
    endif()
    get_target_property(linked "${library}" INTERFACE_LINK_LIBRARIES)
    _gdextest_keep_symbols(${linked})
  endforeach()
endfunction()
