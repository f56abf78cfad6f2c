muslin_layer(collision muslin_mesh hwy::hwy)
