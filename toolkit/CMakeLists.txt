# The passes are a plugin of the clang that builds them, so that clang also compiles users' programs.
file(REAL_PATH ${CMAKE_CXX_COMPILER} clang_program)
cmake_path(GET clang_program PARENT_PATH llvm_bin)
cmake_path(GET llvm_bin PARENT_PATH llvm_root)
add_subdirectory(driver)
add_subdirectory(msprof)
add_subdirectory(passes)
add_subdirectory(syntax)
add_subdirectory(runtime)
include(layout.cmake)

add_custom_target(toolkit ALL DEPENDS ${layout_files})
add_dependencies(toolkit ascendcl asctune_passes asctune_syntax bisheng msprof)
add_subdirectory(coverage)
