# Only Clang has libFuzzer, and `make soak` builds this with it. The parsers of the later layers are compiled here on
# their own, which leaves LibTorch out.
set(parsers network/checkpoint/pickle_reader network/config network/layout physics/material physics/material_text
            simulation/authoring/scene_file simulation/authoring/vertex_choice training/config)
list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/muslin/\\0.cpp")
add_executable(fuzz_parsers EXCLUDE_FROM_ALL parsers.cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_sources(fuzz_parsers PRIVATE ${parsers})
endif()
target_link_libraries(fuzz_parsers PRIVATE muslin_io nlohmann_json::nlohmann_json)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
