muslin_layer(simulation muslin_physics muslin_network muslin_io nlohmann_json::nlohmann_json)

set(weights ${PROJECT_SOURCE_DIR}/weights/compact.safetensors)
set_source_files_properties(default_model.cpp PROPERTIES
  COMPILE_DEFINITIONS MUSLIN_WEIGHTS="${weights}"
  OBJECT_DEPENDS ${weights})
