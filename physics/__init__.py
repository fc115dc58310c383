"""Laws as pure functions, with the parameter sets, catalogues and units that feed them."""
