# Only a PyTorch binding needs Python's headers. See WithoutPyTorch.cmake.
foreach(part Development Development.Module Development.Embed)
  set(Python3_FIND_REQUIRED_${part} FALSE)
endforeach()
include("${CMAKE_ROOT}/Modules/FindPython3.cmake")
