#include "muslin/training/learning/losses.hpp"

#include <ATen/ops/tensor.h>

#include "training/support.hpp"

namespace muslin {
namespace {

at::Tensor variable(const Points& x) {
  return at::tensor(at::ArrayRef(x[0].data(), 3 * x.size())).view({-1, 3}).requires_grad_();
}

// The loss of positions, and its gradient, against the differences of `expected`.
template <class Loss, class Expected>
void expect_loss_and_gradient(Points x, const Loss& loss, const Expected& expected) {
  const at::Tensor input = variable(x), value = loss(input);
  ASSERT_GT(expected(x), 0);
  EXPECT_NEAR(value.item<double>(), expected(x), 1e-5 * expected(x));
  value.backward();
  const Points gradient = points_of(input.grad());
  const double scale = input.grad().abs().max().item<double>();
  for (size_t i = 0; i < 3 * x.size(); ++i) {
    double& part = x[i / 3][static_cast<int>(i % 3)];
    part += 1e-7;
    const double above = expected(x);
    part -= 2e-7;
    EXPECT_NEAR(gradient[i / 3][static_cast<int>(i % 3)], (above - expected(x)) / 2e-7, 1e-5 * scale) << i;
    part += 1e-7;
  }
}

TEST(Losses, ContactIsTheCubeOfTheCappedDepthUnderTheNearestFace) {
  Mesh ground = grid(2, 2, 4, 4);
  append(ground, placed(grid(3, 3, 1, 1), {0, 5, 0}, 1));
  const Points x{{0, 0.5, 0}, {0.3, 0.0004, 0}, {0, -0.004, 0.5}, {1, -0.3, 0.2}};
  expect_loss_and_gradient(
      x, [&](const at::Tensor& t) { return contact_loss(t, ground.vertices, ground.triangles, 1e-3, 0.01); },
      [](const Points& p) {
        double sum = 0;
        for (const Vec3& point : p) sum += std::pow(std::clamp(1e-3 - point.y(), 0.0, 0.01), 3);
        return sum / 4;
      });
  EXPECT_EQ(contact_loss(variable(x), {}, {}, 1e-3, 0.01).item<double>(), 0);
}

TEST(Losses, CcdIsTheMeanOvershootPastTheSafeTime) {
  // A small triangle dips one corner through a large one of the cloth, and then through the collider below that.
  const Mesh cloth{
      {{-3, 0, -3}, {3, 0, -3}, {0, 0, 4}, {0, 0.2, 0}, {0.1, 1, 0}, {0, 1, 0.1}}, {{0, 1, 2}, {3, 4, 5}}, {}};
  const Mesh collider{{{-3, -0.4, -3}, {3, -0.4, -3}, {0, -0.4, 4}}, {{0, 1, 2}}, {}};
  const Surfaces surfaces(cloth, collider);
  BroadPhase broad_phase(surfaces);
  Points end = cloth.vertices;
  end[3] += Vec3(0.02, -0.9, 0.01);
  for (int v = 0; v < 3; ++v) end[v] += Vec3(0.01 * v, 0.1, 0);

  struct Impact {
    double time;
    std::vector<int> moving;
  };
  const Impact own{0.2 / (0.9 + 0.1), {0, 1, 2, 3}}, other{0.6 / 0.9, {3}};
  for (const auto& [settings, impacts] : std::vector<std::pair<CcdSettings, std::vector<Impact>>>{
           {{}, {own, other}}, {{.self = false}, {other}}, {{.epsilon = 0.3, .collider = false}, {own}}}) {
    expect_loss_and_gradient(
        end,
        [&, &s = settings](const at::Tensor& t) {
          return ccd_loss(t, collider.vertices, surfaces.rest, surfaces, broad_phase, s);
        },
        [&, &s = settings, &all = impacts](const Points& x) {
          double sum = 0;
          for (const auto& [time, moving] : all) {
            for (const int v : moving) {
              const Vec3 safe = cloth.vertices[v] + std::max(0.0, time - s.epsilon) * (x[v] - cloth.vertices[v]);
              sum += (x[v] - safe).squaredNorm();
            }
          }
          return sum / (4 * static_cast<double>(all.size()));
        });
  }
  EXPECT_EQ(
      ccd_loss(variable(cloth.vertices), collider.vertices, surfaces.rest, surfaces, broad_phase, {}).item<double>(),
      0);
}

}  // namespace
}  // namespace muslin
