muslin_layer(collision muslin_mesh hwy::hwy)
target_link_libraries(collision_test PRIVATE muslin_io)
