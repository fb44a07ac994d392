# The tutorial has a test of its own, which also looks at the result.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "tutorial.md$")
foreach(page IN LISTS pages)
  cmake_path(GET page FILENAME name)
  file(STRINGS ${page} blocks REGEX "^ *```sh$")
  if(blocks)
    add_test(NAME Docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-page ${page})
  endif()
endforeach()
add_test(NAME Docs.Mentions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-mentions)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS system TIMEOUT 600 ENVIRONMENT
  "SOURCE_DIR=${PROJECT_SOURCE_DIR};BINARY_DIR=${PROJECT_BINARY_DIR};ASCTUNE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
