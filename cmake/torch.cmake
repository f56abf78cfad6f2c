# LibTorch, from the torch wheel. The wheel's own CMake package wants a CUDA toolkit and links every CUDA library.
file(GLOB wheel_in_venv ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/torch)
set(MUSLIN_TORCH_DIR "${wheel_in_venv}" CACHE PATH "The folder of the installed torch 2.11 package")
if(NOT EXISTS ${MUSLIN_TORCH_DIR}/lib/libtorch_cpu.so)
  unset(MUSLIN_TORCH_DIR CACHE)
  message(FATAL_ERROR "LibTorch was not found: run `make` to install it in .venv, or set MUSLIN_TORCH_DIR")
endif()

add_library(muslin_torch INTERFACE IMPORTED GLOBAL)
# Searched after the system's headers, because the wheel ships another version of fmt.
target_compile_options(muslin_torch INTERFACE
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/include"
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/include/torch/csrc/api/include")
# The wheel's libgomp has the same soname as the compiler's, so a process loads only one of them.
target_link_options(muslin_torch INTERFACE -L${MUSLIN_TORCH_DIR}/lib LINKER:-rpath,${MUSLIN_TORCH_DIR}/lib)
target_link_libraries(muslin_torch INTERFACE torch_cpu c10)

# The CUDA headers come from two wheels that torch depends on; only Triton's has the crt folder.
add_library(muslin_torch_cuda INTERFACE IMPORTED GLOBAL)
target_compile_options(muslin_torch_cuda INTERFACE
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/../nvidia/cu13/include"
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/../triton/backends/nvidia/include")
target_link_libraries(muslin_torch_cuda INTERFACE torch_cuda c10_cuda muslin_torch)

# LibTorch's headers take far longer to compile than the files that use them, so those files compile together. They
# only arrange calls, and gain nothing from further optimisation.
function(muslin_compile_together target)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP torch)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_torch_cxx.cxx
                              PROPERTIES COMPILE_OPTIONS -O1)
endfunction()
