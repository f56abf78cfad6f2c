#include "muslin/simulation/default_model.hpp"

// The assembler embeds the file, since a compiler is slow to read it as an array.
asm(".pushsection .rodata\n"
    ".balign 64\n"
    "muslin_weights: .incbin \"" MUSLIN_WEIGHTS
    "\"\n"
    "muslin_weights_end:\n"
    ".balign 8\n"
    "muslin_weights_size: .quad muslin_weights_end - muslin_weights\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const std::byte muslin_weights[];
extern "C" __attribute__((visibility("hidden"))) const size_t muslin_weights_size;

namespace muslin {

Model default_model() { return Model::from_bytes({muslin_weights, muslin_weights_size}, "the built-in model"); }

}  // namespace muslin
