asctune_add_tests(restructure_tests LABEL system SOURCES every_argument_test.cpp facts_test.cpp rewrites_test.cpp
  LIBRARIES workbench DEPENDS toolkit)
