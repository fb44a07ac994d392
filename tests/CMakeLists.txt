find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_custom_target(tests)

# Adds a GoogleTest program. Tests labelled `unit` also run in the sanitizer build.
function(asctune_add_tests name)
  cmake_parse_arguments(ARG "" "LABEL" "SOURCES;LIBRARIES;DEPENDS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck fmt::fmt)
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <gtest/gtest.h> <filesystem> <random>)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE
    ASCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASCTUNE_BINARY_DIR="${PROJECT_BINARY_DIR}")
  add_dependencies(${name} ${name}_prerequisites)
  add_custom_target(${name}_prerequisites DEPENDS ${ARG_DEPENDS})
  if(NOT TARGET ${ARG_LABEL}_tests)
    add_custom_target(${ARG_LABEL}_tests)
    add_dependencies(tests ${ARG_LABEL}_tests)
  endif()
  add_dependencies(${ARG_LABEL}_tests ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS ${ARG_LABEL} TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(npu)
add_subdirectory(toolkit)
add_subdirectory(workbench)
add_subdirectory(shelf)
add_subdirectory(bench)
add_subdirectory(kernels)
add_subdirectory(mcp)
add_subdirectory(restructure)
