asctune_add_tests(bench_unit LABEL unit SOURCES task_test.cpp score_test.cpp LIBRARIES workbench)
asctune_add_tests(bench_system LABEL system SOURCES commands_test.cpp LIBRARIES workbench DEPENDS asctune toolkit)

# For `make test-torch`.
add_executable(verdict verdict.cpp)
target_link_libraries(verdict PRIVATE workbench)
