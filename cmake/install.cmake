if(SKBUILD)
  # A wheel holds the module, which is the command too, and finds LibTorch beside it.
  set_target_properties(_core ${optional_modules} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../torch/lib")
  install(TARGETS _core ${optional_modules} DESTINATION muslin)
  return()
endif()

include(CMakePackageConfigHelpers)
set(folder lib/cmake/muslin)
add_library(muslin_all INTERFACE)
target_link_libraries(muslin_all INTERFACE muslin_scenarios muslin_training)
set_target_properties(muslin_all PROPERTIES EXPORT_NAME muslin)
list(TRANSFORM layers PREPEND muslin_ OUTPUT_VARIABLE libraries)
set_target_properties(muslin PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

install(TARGETS muslin_all muslin_options ${libraries} EXPORT muslinTargets ARCHIVE DESTINATION lib)
install(TARGETS muslin ${optional_modules} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY src/muslin DESTINATION include FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE PATTERN python EXCLUDE)
install(EXPORT muslinTargets NAMESPACE muslin:: DESTINATION ${folder})
configure_file(cmake/muslinConfig.cmake.in muslinConfig.cmake @ONLY)
write_basic_package_version_file(muslinConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/muslinConfig.cmake ${PROJECT_BINARY_DIR}/muslinConfigVersion.cmake
              cmake/dependencies.cmake cmake/torch.cmake DESTINATION ${folder})
