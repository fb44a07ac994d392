add_executable(print_coverage main.cpp)
target_link_libraries(print_coverage PRIVATE npu_common)

set(page ${CMAKE_CURRENT_BINARY_DIR}/coverage.md)
add_custom_command(OUTPUT ${page}
  COMMAND bisheng -E -dD --npu-arch=dav-3510 ${CMAKE_CURRENT_SOURCE_DIR}/headers.asc -o headers.txt
  COMMAND print_coverage ${PROJECT_SOURCE_DIR}/toolkit/documented_names.txt headers.txt > ${page}
  DEPENDS print_coverage toolkit headers.asc ${layout_files} COMMENT "Generating the coverage page" VERBATIM)
add_custom_target(current_coverage DEPENDS ${page})
add_custom_target(coverage_page COMMAND ${CMAKE_COMMAND} -E copy ${page} ${PROJECT_SOURCE_DIR}/docs/coverage.md)
add_dependencies(coverage_page current_coverage)
