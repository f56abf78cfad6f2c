pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

muslin_layer(preview muslin_mesh muslin_io)
target_link_libraries(muslin_preview PRIVATE PkgConfig::stb)
