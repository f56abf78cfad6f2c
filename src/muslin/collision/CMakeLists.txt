muslin_layer(collision muslin_mesh hwy::hwy)
if(TARGET collision_test)
  target_link_libraries(collision_test PRIVATE muslin_io)
endif()
