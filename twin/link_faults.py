"""What goes wrong between a rig and its host, as a scenario's `link_faults`."""

from enose.physics.schema import Duration, Percent, Spec


class LinkFaults(Spec):
    """Shares are of all frames. Times count from when the host starts the board."""

    lost_frames: Percent = 0.0
    """Samples, replies and commands that never arrive."""
    partial_frames: Percent = 0.0
    """Frames cut short."""
    corrupt_frames: Percent = 0.0
    """Frames with one byte changed."""
    garbage: Percent = 0.0
    """Frames that come after a burst of random bytes."""
    stale_replies: Percent = 0.0
    """Frames that are followed by a copy of an older one."""
    reset_on_open: Duration = 0.0
    """How long the board stays deaf in its bootloader after the port opens."""
    reset_at: Duration | None = None
    """The board restarts, as in a brown-out."""
    silent_at: Duration | None = None
    silent_for: Duration | None = None
    """How long nothing passes in either direction; for good if left out."""
    vanish_at: Duration | None = None
    """The cable is pulled."""
    clock_wraps_at: Duration | None = None
    """The board's 32-bit microsecond clock overflows."""
