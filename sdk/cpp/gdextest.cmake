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

  # The generator expression keeps multi-config generators from adding a folder.
  set(folder "$<1:${CMAKE_BINARY_DIR}/gdextest>")
  set_target_properties(${target} PROPERTIES
    PREFIX "" CXX_STANDARD 20 LIBRARY_OUTPUT_DIRECTORY "${folder}" RUNTIME_OUTPUT_DIRECTORY "${folder}")
endfunction()
