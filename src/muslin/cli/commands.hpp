#pragma once

#include <CLI/CLI.hpp>
#include <span>

namespace muslin::cli {

void add_simulate(CLI::App& app);
void add_guard(CLI::App& app);
void add_generate(CLI::App& app);
void add_train(CLI::App& app, std::span<const std::string> arguments);
void add_evaluate(CLI::App& app);
void add_inspect(CLI::App& app);
void add_convert(CLI::App& app);

}  // namespace muslin::cli
