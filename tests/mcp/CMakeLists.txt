# The Makefile installs the official client into this environment.
add_test(NAME Mcp.OfficialClient
  COMMAND ${PROJECT_BINARY_DIR}/mcp/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/client_test.py)
set_tests_properties(Mcp.OfficialClient PROPERTIES LABELS system TIMEOUT 600
  ENVIRONMENT "ASCTUNE=$<TARGET_FILE:asctune>;ASCTUNE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
