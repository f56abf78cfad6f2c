muslin_layer(network muslin_io)
target_link_libraries(muslin_network PRIVATE muslin_torch hwy::hwy nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

file(GLOB torch_sources CONFIGURE_DEPENDS *.cpp ops/*.cpp checkpoint/checkpoint.cpp)
list(FILTER torch_sources EXCLUDE REGEX "/(anchors|config|layout|model_file)\\.cpp$")
muslin_compile_together(muslin_network ${torch_sources})
if(TARGET network_test)
  target_link_libraries(network_test PRIVATE muslin_torch hwy::hwy)
  set_target_properties(network_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(network_test PRIVATE -O0)
endif()

# All that needs the CUDA libraries is a module of its own, which only a run on the GPU loads.
get_target_property(sources muslin_network SOURCES)
list(FILTER sources EXCLUDE REGEX "/cuda/plugin\\.cpp$")
set_target_properties(muslin_network PROPERTIES SOURCES "${sources}")
if(NOT EXISTS ${MUSLIN_TORCH_DIR}/lib/libtorch_cuda.so)
  return()
endif()
add_library(muslin_cuda MODULE cuda/plugin.cpp)
set(optional_modules muslin_cuda PARENT_SCOPE)
# The CUDA headers come from two wheels that torch depends on; only Triton's has the crt folder.
target_compile_options(muslin_cuda PRIVATE
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/../nvidia/cu13/include"
  "SHELL:-idirafter ${MUSLIN_TORCH_DIR}/../triton/backends/nvidia/include")
target_link_libraries(muslin_cuda PRIVATE muslin_options torch_cuda c10_cuda muslin_torch)
set_target_properties(muslin_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
add_dependencies(muslin_network muslin_cuda)
