cmake_minimum_required(VERSION 3.25)
project(muslin VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/layers.cmake)
include(cmake/dependencies.cmake)
enable_testing()

# Each layer uses only those before it.
foreach(layer mesh collision physics io network simulation scenarios preview training cli python)
  add_subdirectory(src/muslin/${layer})
endforeach()
add_subdirectory(bench)
