add_executable(msprof main.cpp tables.cpp)
target_link_libraries(msprof PRIVATE npu_common)
target_compile_options(msprof PRIVATE -O0)
set_target_properties(msprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/bin)
