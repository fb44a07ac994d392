# Clang supplies its own symbols when it loads the plugin, and is not built with sanitizers.
add_library(asctune_syntax MODULE export.cpp)
target_include_directories(asctune_syntax SYSTEM PRIVATE ${llvm_root}/include)
target_compile_definitions(asctune_syntax PRIVATE NDEBUG)
target_compile_options(asctune_syntax PRIVATE -O0 -fno-sanitize=all -fno-exceptions)
target_link_options(asctune_syntax PRIVATE -fno-sanitize=all)
set_target_properties(asctune_syntax PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASCTUNE_TOOLKIT_DIR}/lib64)
