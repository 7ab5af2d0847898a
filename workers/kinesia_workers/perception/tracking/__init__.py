"""From frame to frame: `people` tracks bodies, and `parts` tracks hands and faces."""
