muslin_layer(scenarios muslin_mesh)
