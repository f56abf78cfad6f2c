#pragma once

#include <map>
#include <string>

namespace muslin {

// The defaults are the paper's cloth.
struct Material {
  double stretch_modulus = 1e6;  // Pa, along warp and weft
  double shear_modulus = 5e6;    // Pa
  double bending_modulus = 1e5;  // Pa
  double poisson_ratio = 0.49;
  double thickness = 1e-3;  // m; scales the moduli, and from 1.8 mm up widens the gap that contact keeps
  double density = 0.2;     // kg/m^2
  double friction = 0.4;    // against the collider and itself
  double damping = 0;       // 1/s: the rate at which it loses its velocity

  static const std::map<std::string, Material>& presets();

  // Throws on an unknown name or a value out of range.
  void set(const std::string& name, double value);
  std::map<std::string, double> fields() const;

  double stretch_stiffness() const { return thickness * stretch_modulus / (2 * (1 + poisson_ratio)); }  // N/m
  double shear_stiffness() const { return thickness * shear_modulus; }                                  // N/m
  double bending_rigidity() const {                                                                     // N m
    return bending_modulus * thickness * thickness * thickness / (12 * (1 - poisson_ratio * poisson_ratio));
  }
};

}  // namespace muslin
