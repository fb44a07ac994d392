cmake_minimum_required(VERSION 3.25)
project(asctune VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "asctune is built with clang 19: run `make`, or pass -DCMAKE_CXX_COMPILER=clang++-19.")
endif()

set(ASCTUNE_CPU "native" CACHE STRING "Processor that the instruction core is vectorised for (clang's -march)")
option(ASCTUNE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# What a user's program sees as ASCEND_HOME_PATH. bin/asctune finds it relative to itself.
set(ASCTUNE_TOOLKIT_DIR ${PROJECT_BINARY_DIR}/lib/asctune)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(-fuse-ld=lld)
if(ASCTUNE_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)

enable_testing()
add_subdirectory(npu)
add_subdirectory(toolkit)
add_subdirectory(src)
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
