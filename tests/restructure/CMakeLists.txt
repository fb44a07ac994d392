asctune_add_tests(restructure_tests LABEL system SOURCES rewrites_test.cpp LIBRARIES workbench DEPENDS toolkit)
