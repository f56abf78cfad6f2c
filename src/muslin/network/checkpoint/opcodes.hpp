#pragma once

namespace muslin {

// The pickle opcodes that torch.save uses for a state dict, named as in Python's pickletools.
enum class Opcode : char {
  proto = '\x80',
  frame = '\x95',
  stop = '.',
  mark = '(',
  none = 'N',
  newtrue = '\x88',
  newfalse = '\x89',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  binfloat = 'G',
  binunicode = 'X',
  short_binunicode = '\x8c',
  empty_tuple = ')',
  tuple = 't',
  tuple1 = '\x85',
  tuple2 = '\x86',
  tuple3 = '\x87',
  empty_dict = '}',
  setitem = 's',
  setitems = 'u',
  global = 'c',
  stack_global = '\x93',
  reduce = 'R',
  build = 'b',
  binpersid = 'Q',
  binput = 'q',
  long_binput = 'r',
  memoize = '\x94',
  binget = 'h',
  long_binget = 'j',
};

}  // namespace muslin
