foreach(name latency tuning)
  add_executable(${name}_benchmark ${name}.cpp)
  target_link_libraries(${name}_benchmark PRIVATE workbench)
  target_compile_definitions(${name}_benchmark PRIVATE ASCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    ASCTUNE_PROGRAM="$<TARGET_FILE:asctune>" ASCTUNE_COMPILER="${CMAKE_CXX_COMPILER}")
  add_dependencies(${name}_benchmark asctune toolkit)
endforeach()

add_executable(calibrate calibration/calibrate.cpp calibration/fit.cpp calibration/published.cpp)
target_link_libraries(calibrate PRIVATE workbench)
target_compile_options(calibrate PRIVATE -O0)
set_source_files_properties(calibration/fit.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(calibrate PRIVATE
  ASCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ASCTUNE_TOOLKIT_DIR="${ASCTUNE_TOOLKIT_DIR}")
add_dependencies(calibrate toolkit)
