asctune_add_tests(shelf_unit LABEL unit SOURCES graph_test.cpp schedule_test.cpp random_graph.cpp LIBRARIES workbench)
asctune_add_tests(shelf_system LABEL system
  SOURCES plans_test.cpp recognition_test.cpp kernels_test.cpp random_graph.cpp LIBRARIES workbench DEPENDS asctune toolkit)
