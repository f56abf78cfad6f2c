pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(tinyobjloader REQUIRED IMPORTED_TARGET tinyobjloader_double)

find_package(tomlplusplus REQUIRED)

muslin_layer(io muslin_mesh)
target_link_libraries(muslin_io PRIVATE nlohmann_json::nlohmann_json PkgConfig::libzip PkgConfig::tinyobjloader
                                        tomlplusplus::tomlplusplus)
# The pkg-config file links the double-precision build but does not tell the header so.
target_compile_definitions(muslin_io PRIVATE TINYOBJLOADER_USE_DOUBLE)

set(MUSLIN_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python CACHE FILEPATH "A Python that has the requirements")
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS MUSLIN_PYTHON="${MUSLIN_PYTHON}")
