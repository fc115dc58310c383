"""The figures that a paper shows of a dataset, as tables of numbers."""
