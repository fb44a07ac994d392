asctune_add_tests(equivalence_unit LABEL unit SOURCES inputs_test.cpp separation_test.cpp LIBRARIES workbench)
asctune_add_tests(equivalence_system LABEL system SOURCES plans_test.cpp LIBRARIES workbench DEPENDS asctune toolkit)
