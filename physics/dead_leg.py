"""The tube between a gas's flow controller and the main stream.

It carries only that gas's small flow, so it fills slowly, and when the flow stops its contents diffuse out. A gas
therefore arrives later after a long pause or at a low set-point, and trails on after it is switched off.
The form was chosen on the UCI CO/ethylene recording.
"""

from enose.physics.vapour import Real

CELLS = 4


def leg_flux(upstream: Real, downstream: Real, setpoint: Real, holdup: Real, diffusion_time: Real, gap: float) -> Real:
    """Advection plus Fick diffusion between two fills (0 to 1), as a mole fraction of the main stream.

    flux = set-point f_up + holdup (f_up - f_down) / (diffusion_time gap). `holdup` is what the full tube holds, in
    mole fraction times seconds; `diffusion_time` is L² / D; `gap` is the distance between the fills over L.
    """
    return setpoint * upstream + holdup * (upstream - downstream) / (diffusion_time * gap)
