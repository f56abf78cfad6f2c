muslin_layer(preview muslin_mesh muslin_io)
target_link_libraries(muslin_preview PRIVATE PkgConfig::stb PkgConfig::libgif)

set(MUSLIN_THREE /usr/share/javascript/three CACHE PATH "The folder of three.js r111")
set_source_files_properties(viewer.cpp PROPERTIES
  COMPILE_DEFINITIONS "MUSLIN_THREE=\"${MUSLIN_THREE}\";MUSLIN_VIEWER=\"${CMAKE_CURRENT_SOURCE_DIR}\""
  OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/viewer.html;${CMAKE_CURRENT_SOURCE_DIR}/viewer.js")
