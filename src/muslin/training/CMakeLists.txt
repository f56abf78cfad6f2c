muslin_layer(training muslin_simulation muslin_preview)
target_link_libraries(muslin_training PRIVATE muslin_torch)
if(TARGET training_test)
  target_link_libraries(training_test PRIVATE muslin_torch)
  set_target_properties(training_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

file(GLOB torch_sources CONFIGURE_DEPENDS learning/*.cpp)
muslin_compile_together(muslin_training ${torch_sources})
