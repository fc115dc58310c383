"""Physical constants and reference conditions, in SI units."""

GAS_CONSTANT = 8.314462618
ATMOSPHERE = 101325.0
AIR_HEAT_CAPACITY = 29.1  # J/(mol K)

# Baselines and partition coefficients are stated at these conditions.
REFERENCE_TEMPERATURE = 298.15
REFERENCE_HUMIDITY = 0.5
AIR_CO2 = 420e-6
