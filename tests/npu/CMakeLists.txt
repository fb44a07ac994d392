asctune_add_tests(npu_tests LABEL unit LIBRARIES npu_device
  SOURCES byte_ranges_test.cpp instructions_test.cpp lanes_test.cpp rounding_test.cpp)
