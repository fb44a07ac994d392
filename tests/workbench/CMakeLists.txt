file(GLOB unit CONFIGURE_DEPENDS unit/*.cpp)
asctune_add_tests(workbench_unit LABEL unit SOURCES ${unit} LIBRARIES workbench)

file(GLOB system CONFIGURE_DEPENDS system/*.cpp)
asctune_add_tests(workbench_system LABEL system SOURCES ${system} LIBRARIES workbench DEPENDS asctune completion toolkit)
