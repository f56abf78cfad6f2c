#include "muslin/cli/command_line.hpp"

int main(int argc, char** argv) { return muslin::cli::run({argv + 1, argv + argc}); }
