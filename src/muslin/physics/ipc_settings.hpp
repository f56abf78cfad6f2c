#pragma once

namespace muslin {

struct IpcSettings {
  double tolerance = 5e-4;       // m; Newton stops after a move whose direction is nowhere longer
  double sticking_speed = 5e-3;  // m/s; friction is smoothed below it, so held cloth creeps more slowly than this
  int max_iterations = 200;      // for each of a step's two solves
};

}  // namespace muslin
