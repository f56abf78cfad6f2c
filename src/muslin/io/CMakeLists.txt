muslin_layer(io muslin_mesh)
# tinygltf must come first: Assimp brings Draco, which exports another version of it under the same names.
target_link_libraries(muslin_io PRIVATE PkgConfig::tinygltf assimp::assimp nlohmann_json::nlohmann_json PkgConfig::libzip
                                        PkgConfig::tinyobjloader_double tomlplusplus::tomlplusplus)
# The pkg-config file links the double-precision build but does not tell the header so.
target_compile_definitions(muslin_io PRIVATE TINYOBJLOADER_USE_DOUBLE)

# A wheel's own Python names itself when it runs.
if(SKBUILD)
  set(MUSLIN_PYTHON python3)
endif()
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS MUSLIN_PYTHON="${MUSLIN_PYTHON}")
