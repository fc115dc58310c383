# Coated crystals. A value that is not listed under `sourced` or `fitted` is assumed, and so is every default.
# Omatu et al. give the recipes of their seven sol-gel films but no sorption data, so the constants are assumed:
# films made with more water are taken to be more polar, and those with more acrylate more lipophilic.
# Their scatter between runs and days is in scatter.yaml.

sol-gel-1:
  note: Triethoxymethylsilane without water or acrylate.
  thickness: 900 nm
  solvation: [0.55, 0.1, 0.6, 1.6, 0.4, 0.72]
  rise: 6 s
  recovery: 9 s
  sourced: &paper
    "Omatu et al., Mixed Odor Classification for QCM Sensor Data by Neural Network": [frequency]

sol-gel-2:
  note: Water-rich, with much acrylate.
  thickness: 1100 nm
  solvation: [0.3, 0.2, 1.5, 2.4, 0.7, 0.56]
  rise: 12 s
  recovery: 18 s
  sourced: *paper

sol-gel-3:
  note: Water-rich, with little acid and acrylate.
  thickness: 800 nm
  solvation: [0.5, 0.0, 0.9, 3.1, 1.3, 0.45]
  rise: 5 s
  recovery: 8 s
  sourced: *paper

sol-gel-4:
  note: Water-rich, with little acid and acrylate.
  thickness: 1000 nm
  solvation: [0.6, -0.2, 0.5, 2.5, 1.9, 0.48]
  rise: 9 s
  recovery: 13 s
  sourced: *paper

sol-gel-5:
  note: Water-rich, with much acid and acrylate.
  thickness: 1000 nm
  solvation: [0.1, 0.1, 1.0, 1.3, 2.2, 0.62]
  rise: 15 s
  recovery: 22 s
  sourced: *paper

sol-gel-6:
  note: Nearly dry, with much acid and acrylate.
  thickness: 1200 nm
  solvation: [0.3, 0.5, 1.3, 1.0, 0.3, 0.66]
  rise: 10 s
  recovery: 15 s
  sourced: *paper

sol-gel-7:
  note: Nearly dry, with much acid and acrylate.
  thickness: 1000 nm
  solvation: [0.7, -0.3, 0.2, 2.3, 0.1, 0.74]
  rise: 7 s
  recovery: 11 s
  sourced: *paper

uncoated:
  note: The reference crystal, which shows only temperature and noise.
  thickness: 0 nm
  sourced: *paper

PIB:
  note: &illustrative The constants are illustrative; no primary table was available.
  solvation: [-0.77, -0.08, 0.37, 0.18, 0, 1.02]

PECH:
  note: *illustrative
  solvation: [-0.75, 0.10, 1.63, 1.45, 0.71, 0.83]

OV-25:
  note: *illustrative
  solvation: [-0.85, 0.18, 1.29, 0.56, 0.44, 0.88]

OV-202:
  note: *illustrative
  solvation: [-0.39, -0.48, 1.30, 0.44, 0.71, 0.81]
