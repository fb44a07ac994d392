asctune_add_tests(whitebox_unit LABEL unit SOURCES fuzz_test.cpp mapping_test.cpp LIBRARIES workbench)
asctune_add_tests(whitebox_system LABEL system SOURCES commands_test.cpp LIBRARIES workbench DEPENDS asctune toolkit)
