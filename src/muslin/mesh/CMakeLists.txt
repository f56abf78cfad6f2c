muslin_layer(mesh Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX)
