# These need a Slurm, so ctest does not know them: `make test-slurm` starts one and runs them.
add_executable(cluster_tests slurm_test.cpp)
target_link_libraries(cluster_tests PRIVATE workbench GTest::gmock GTest::gtest_main fmt::fmt)
target_compile_options(cluster_tests PRIVATE -O0)
target_compile_definitions(cluster_tests PRIVATE
  ASCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASCTUNE_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(cluster_tests asctune toolkit)
