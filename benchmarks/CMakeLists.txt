foreach(name latency tuning)
  add_executable(${name}_benchmark ${name}.cpp)
  target_link_libraries(${name}_benchmark PRIVATE workbench)
  target_compile_definitions(${name}_benchmark PRIVATE ASCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    ASCTUNE_PROGRAM="$<TARGET_FILE:asctune>" ASCTUNE_COMPILER="${CMAKE_CXX_COMPILER}")
  add_dependencies(${name}_benchmark asctune toolkit)
endforeach()
