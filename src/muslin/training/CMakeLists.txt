find_package(tomlplusplus REQUIRED)

muslin_layer(training muslin_simulation)
target_link_libraries(muslin_training PRIVATE muslin_torch tomlplusplus::tomlplusplus)
