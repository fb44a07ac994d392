# Many projects build a PyTorch binding beside their executable. The binding needs torch_npu and a card, so it is left
# out of the default build, and the packages that only it uses need not be installed.
include_guard(GLOBAL)

# This list is searched after the project's own hints, so an installed package wins.
list(APPEND CMAKE_SYSTEM_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}/absent")

function(asc_leave_out_pytorch_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if(libraries MATCHES "torch_npu")
      message(STATUS "asctune: ${target} is not built, as it needs torch_npu and a card")
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    asc_leave_out_pytorch_targets("${subfolder}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL asc_leave_out_pytorch_targets "${CMAKE_SOURCE_DIR}")
