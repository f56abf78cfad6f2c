#include <stb/stb_image.h>

#include <algorithm>
#include <cstring>

#include "muslin/mesh/floor.hpp"
#include "muslin/mesh/random.hpp"
#include "muslin/preview/contact_sheet.hpp"
#include "muslin/preview/raster.hpp"
#include "muslin/preview/renderer.hpp"
#include "muslin/preview/shadow_map.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

Trajectory sheet_over_floor(int frames, double floor_width) {
  Trajectory run;
  run.rest = grid(4, 4, 1, 1);
  run.cloth = {to_frame(run.rest.vertices)};
  run.cloth.resize(frames);
  const Mesh floor = floor_mesh({0, -0.3, 0}, floor_width);
  run.collider = {to_frame(floor.vertices)};
  run.collider_triangles = floor.triangles;
  return run;
}

double cloth_share(const Image& image) {
  const auto is_warm = [](const Pixel& pixel) { return pixel[0] > pixel[2] + 50; };
  return static_cast<double>(std::ranges::count_if(image.pixels, is_warm)) / static_cast<double>(image.pixels.size());
}

Image sheet_of(const Trajectory& run) {
  const ScratchFolder folder;
  write_contact_sheet(folder / "run.png", run);
  int width = 0;
  int height = 0;
  stbi_uc* bytes = stbi_load((folder / "run.png").c_str(), &width, &height, nullptr, 3);
  if (bytes == nullptr) throw std::runtime_error(stbi_failure_reason());
  Image image(width, height);
  std::memcpy(image.pixels.data(), bytes, image.pixels.size() * sizeof(Pixel));
  stbi_image_free(bytes);
  return image;
}

// The nearest triangle that a line along `direction` meets, by solving for each meeting point.
int cast_ray(const Mesh& mesh, const Vec3& origin, const Vec3& direction) {
  int nearest = Raster::kNothing;
  double least = INFINITY;
  for (int t = 0; t < std::ssize(mesh.triangles); ++t) {
    const Vec3& a = mesh.vertices[mesh.triangles[t][0]];
    Mat3 system;
    system << mesh.vertices[mesh.triangles[t][1]] - a, mesh.vertices[mesh.triangles[t][2]] - a, -direction;
    const Vec3 hit = system.inverse() * (origin - a);
    if (hit.x() < 0 || hit.y() < 0 || hit.x() + hit.y() > 1 || hit.z() > least) continue;
    nearest = t;
    least = hit.z();
  }
  return nearest;
}

TEST(Raster, SeesWhatRaysSee) {
  Random random(3);
  Mesh soup = floor_mesh({0, -0.5, 0}, 1000);
  for (int i = 0; i < 20; ++i)
    append(soup, {{random.in_cube(1), random.in_cube(1), random.in_cube(1)}, {{0, 1, 2}}, {}});
  const View view = fit_view(Points{{-1, -1, 1}, {1, 1, -1}}, {0.3, 0.5, 1}, 75, 70, 0.1);
  const Rasteriser rasteriser(view, soup);
  std::vector<int> seen;
  for (int number = 0; number < rasteriser.bands(); ++number) {
    const Raster band = rasteriser.band(number);
    std::copy_n(band.triangle.begin(), band.rows * view.width, std::back_inserter(seen));
  }
  ASSERT_GT(rasteriser.bands(), 1);
  ASSERT_EQ(seen.size(), view.width * view.height);
  EXPECT_GT(std::set(seen.begin(), seen.end()).size(), 10);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const Vec3 origin = view.to_pixels.inverse() * Vec3(x + 0.5, y + 0.5, 0);
      ASSERT_EQ(seen[y * view.width + x], cast_ray(soup, origin, -view.toward_eye)) << x << ", " << y;
    }
  }
}

TEST(View, IsUprightAndNotMirrored) {
  const View view = fit_view(Points{{-1, -1, 0}, {1, 1, 0}}, Vec3::UnitZ(), 200, 100, 0.1);
  EXPECT_TRUE((view.to_pixels * Vec3(1, 1, 1)).isApprox(Vec3(140, 10, -40)));
}

TEST(ShadowMap, ShadowFallsAwayFromTheLight) {
  Mesh scene = floor_mesh({0, 1, 0}, 0.5);
  append(scene, floor_mesh(Vec3::Zero(), 4));
  const View camera = fit_view(scene.vertices, {0, 1, 1}, 100, 100, 0.1);
  const ShadowMap map(fit_view(scene.vertices, {1, 1, 0}, 256, 256, 0.1), scene, camera);
  const auto light_at = [&](const Vec3& point) {
    return map.light_at((camera.to_pixels * point).cast<float>().homogeneous(), Eigen::Vector4f::UnitY());
  };
  EXPECT_NEAR(light_at({-1, 0, 0}), 0, 1e-6);
  EXPECT_NEAR(light_at({0, 0, 0}), 1, 1e-6);
  EXPECT_NEAR(light_at({0, 1, 0}), 1, 1e-6);
}

TEST(Renderer, AFloorDoesNotSetTheFraming) {
  const double share = cloth_share(Renderer(sheet_over_floor(1, 8), 100, 80).draw(0));
  EXPECT_GT(share, 0.2);
  EXPECT_NEAR(cloth_share(Renderer(sheet_over_floor(1, 8000), 100, 80).draw(0)), share, 0.01);
}

TEST(Renderer, TheClothsSidesDifferInColour) {
  Trajectory run = sheet_over_floor(1, 8);
  const Pixel front = Renderer(run, 100, 80).draw(0).at(50, 40);
  for (Triangle& triangle : run.rest.triangles) std::swap(triangle[0], triangle[1]);
  EXPECT_GT(Renderer(run, 100, 80).draw(0).at(50, 40)[1], front[1] + 50);
}

TEST(Renderer, DrawsWhatIsLeftOfADivergedClothWithNoCollider) {
  Trajectory run = sheet_over_floor(1, 8);
  run.collider = {Frame()};
  run.collider_triangles.clear();
  Frame broken = run.cloth.front();
  broken[0].x() = NAN;
  broken[15].y() = INFINITY;
  run.cloth.set_front(broken);
  EXPECT_GT(cloth_share(Renderer(run, 100, 80).draw(0)), 0.1);
}

TEST(ContactSheet, HasATileForEachFrameUpToTwelveEndingOnTheLast) {
  const Image one = sheet_of(sheet_over_floor(1, 8));
  EXPECT_EQ(std::pair(one.width, one.height), std::pair(408, 328));

  Trajectory run = sheet_over_floor(100, 8);
  run.cloth.change_each([&](Frame& cloth, size_t frame) {
    if (frame + 1 == run.cloth.size())
      transform(cloth, Eigen::Affine3d(Eigen::Scaling(-1.0, 1.0, 1.0)));  // shows the back
  });
  const Image twelve = sheet_of(run);
  ASSERT_EQ(std::pair(twelve.width, twelve.height), std::pair(1620, 976));
  EXPECT_GT(twelve.at(1416, 812)[1], twelve.at(1012, 812)[1] + 50);
}

}  // namespace
}  // namespace muslin
