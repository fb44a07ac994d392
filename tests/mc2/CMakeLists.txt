asctune_add_tests(mc2_unit LABEL unit SOURCES rules_test.cpp LIBRARIES workbench)
asctune_add_tests(mc2_system LABEL system SOURCES commands_test.cpp LIBRARIES workbench DEPENDS asctune toolkit)
