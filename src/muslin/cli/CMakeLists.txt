find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(muslin_cli STATIC ${sources})
target_link_libraries(muslin_cli PUBLIC muslin_scenarios muslin_training PRIVATE CLI11::CLI11)
target_compile_definitions(muslin_cli PRIVATE MUSLIN_VERSION="${PROJECT_VERSION}")
# CLI11's header takes longer to compile than all the commands, and nothing here is hot.
set_target_properties(muslin_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(muslin_cli PRIVATE -O1 -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)

add_executable(muslin main.cpp)
target_link_libraries(muslin PRIVATE muslin_cli)
