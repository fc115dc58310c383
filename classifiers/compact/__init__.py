"""The models that fit a small board, which `enose.deploy` turns into C."""
