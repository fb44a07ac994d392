# The workbench uses these too, to know which files of a repository a copy needs.
add_library(operator_repository STATIC
  cmake_calls.cpp include_search.cpp kernel_options.cpp repository.cpp source_text.cpp)
target_link_libraries(operator_repository PUBLIC toolkit_driver)
target_compile_options(operator_repository PRIVATE -O1 -Wno-deprecated-declarations)

# It loads an operator's libraries, and they find the framework and the coverage hooks in it.
add_executable(asctune_operator
  aclnn_call.cpp aclnn_functions.cpp package.cpp
  call.cpp choice.cpp definition.cpp explorer.cpp guard.cpp host.cpp host_build.cpp host_sources.cpp
  kernel_build.cpp kernel_syntax.cpp keys.cpp
  launch.cpp layout.cpp main.cpp manifest.cpp mutation.cpp tiling_classes.cpp typical.cpp)
target_link_libraries(asctune_operator PRIVATE ascendcl operator_repository ${CMAKE_DL_LIBS})
target_compile_definitions(asctune_operator PRIVATE __ASCTUNE_ARCH__=0)
target_compile_options(asctune_operator PRIVATE -O1 -Wno-deprecated-declarations)
target_precompile_headers(asctune_operator PRIVATE
  <fmt/format.h> <filesystem> <functional> <nlohmann/json.hpp> <random> <set> <span>)
target_link_options(asctune_operator PRIVATE
  LINKER:--export-dynamic-symbol=asctune_*,--export-dynamic-symbol=_ZN7asctune9framework*,--gc-sections,--as-needed)
set_target_properties(asctune_operator PROPERTIES
  OUTPUT_NAME asctune-operator RUNTIME_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/bin BUILD_RPATH $ORIGIN/../lib64)
