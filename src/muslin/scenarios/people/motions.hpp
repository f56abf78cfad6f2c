#pragma once

#include "muslin/scenarios/people/mannequin.hpp"

namespace muslin {

// A posture for each time in seconds. The figure stays on one spot, as on a treadmill.
using Motion = std::function<Posture(double)>;

// Each varies in pace, vigour and heading.
Motion walking(Random& random);
Motion running(Random& random);
Motion dancing(Random& random);
Motion jumping(Random& random);

}  // namespace muslin
