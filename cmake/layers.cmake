add_library(muslin_options INTERFACE)
target_include_directories(muslin_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:include>)
target_compile_features(muslin_options INTERFACE cxx_std_23)
target_compile_options(muslin_options INTERFACE "$<BUILD_INTERFACE:-Wall;-Wextra;-fno-math-errno;-fno-semantic-interposition>")
# Eigen's own threading would make sums depend on the thread count.
target_compile_definitions(muslin_options INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # AVX2 is the floor; the Highway kernels also carry AVX-512 and choose when they first run.
  target_compile_options(muslin_options INTERFACE -march=x86-64-v3 -maes -mpclmul)
endif()

# muslin_layer(NAME LIBRARY...): the library muslin_NAME from this folder, and NAME_test from tests/NAME.
function(muslin_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(muslin_${name} STATIC ${sources})
  target_link_libraries(muslin_${name} PUBLIC muslin_options ${ARGN})

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
  if(tests AND NOT SKBUILD)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name}_test PRIVATE MUSLIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(${name}_test PRIVATE -O1)
    target_link_libraries(${name}_test PRIVATE muslin_${name} GTest::gmock_main)
    add_test(NAME ${name} COMMAND ${name}_test)
    add_dependencies(tests ${name}_test)
  endif()
endfunction()

add_custom_target(tests)

# LibTorch's headers take far longer to compile than the files that use them, so those files compile together. They
# only arrange calls, and gain nothing from further optimisation.
function(muslin_compile_together target)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP torch)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_torch_cxx.cxx
                              PROPERTIES COMPILE_OPTIONS -O1)
endfunction()
