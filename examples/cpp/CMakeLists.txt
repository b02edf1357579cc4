# The same suite through CMake, once `gdextest init` has written extern/gdextest.
cmake_minimum_required(VERSION 3.17)
project(example CXX)

include(extern/gdextest/gdextest.cmake)
file(GLOB suites CONFIGURE_DEPENDS tests/*.cpp)
gdextest_add_tests(tests SOURCES ${suites})
