# LibTorch, from the torch wheel. The wheel's own CMake package wants a CUDA toolkit and links every CUDA library.
if(NOT EXISTS ${MUSLIN_TORCH_DIR}/lib/libtorch_cpu.so)
  message(FATAL_ERROR "LibTorch was not found: '${MUSLIN_TORCH_DIR}' is not the folder of a torch package. `make` installs one in .venv")
endif()

add_library(muslin_torch INTERFACE IMPORTED GLOBAL)
# Searched after the system's headers, because the wheel ships another version of fmt.
target_compile_options(muslin_torch INTERFACE
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/include"
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/include/torch/csrc/api/include")
# The wheel's libgomp has the same soname as the compiler's, so a process loads only one of them.
target_link_options(muslin_torch INTERFACE -L${MUSLIN_TORCH_DIR}/lib)
if(NOT SKBUILD)
  target_link_options(muslin_torch INTERFACE LINKER:-rpath,${MUSLIN_TORCH_DIR}/lib)
endif()
target_link_libraries(muslin_torch INTERFACE torch_cpu c10)
