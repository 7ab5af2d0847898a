"""Bodies, hands and faces from frame to frame. `following` is the way in."""
