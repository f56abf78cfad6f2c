#pragma once

#include <cstddef>
#include <string_view>

// Defines `std::string_view name()`, a file's bytes. The assembler embeds them, since a compiler is slow to read them
// as an array. Use it outside any namespace.
#define MUSLIN_EMBED(name, path)                                                        \
  asm(".pushsection .rodata\n.balign 64\n" #name "_start: .incbin \"" path "\"\n" #name \
      "_end:\n"                                                                         \
      ".balign 8\n" #name "_size: .quad " #name "_end - " #name "_start\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name##_start[];           \
  extern "C" __attribute__((visibility("hidden"))) const size_t name##_size;            \
  static std::string_view name() { return {name##_start, name##_size}; }
