asctune_add_tests(shelf_unit LABEL unit SOURCES formula_test.cpp LIBRARIES workbench)
asctune_add_tests(shelf_system LABEL system SOURCES plans_test.cpp recognition_test.cpp LIBRARIES workbench
  DEPENDS asctune toolkit)
