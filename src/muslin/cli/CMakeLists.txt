find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(muslin ${sources})
target_link_libraries(muslin PRIVATE muslin_scenarios muslin_preview muslin_training CLI11::CLI11)
target_compile_definitions(muslin PRIVATE MUSLIN_VERSION="${PROJECT_VERSION}")
# CLI11's header takes longer to compile than all the commands, and nothing here is hot.
set_target_properties(muslin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(muslin PRIVATE -O1 -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
