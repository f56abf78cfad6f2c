find_package(benchmark REQUIRED)
add_custom_target(benchmarks)

function(muslin_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN} benchmark::benchmark)
  add_dependencies(benchmarks ${name})
endfunction()

muslin_benchmark(ccd_bench muslin_collision muslin_io)
muslin_benchmark(cholesky_bench muslin_physics)
muslin_benchmark(contact_bench muslin_simulation)
muslin_benchmark(network_bench muslin_network muslin_torch)
