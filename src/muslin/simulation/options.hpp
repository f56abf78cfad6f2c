#pragma once

#include <optional>

#include "muslin/network/options.hpp"
#include "muslin/physics/ipc_settings.hpp"
#include "muslin/simulation/default_model.hpp"

namespace muslin {

enum class Engine { neural, ipc };

struct Options {
  static constexpr int kDefaultRelax = 32;

  Engine engine = Engine::neural;

  // The neural engine's.
  std::optional<Model> model = default_model();  // none: relaxing alone
  // Iterations in a step; more stretch less and cost more. By default kDefaultRelax, and a few more on a big mesh.
  std::optional<int> relax{};
  bool guard = true;
  InferenceOptions inference{};

  IpcSettings ipc{};
};

}  // namespace muslin
