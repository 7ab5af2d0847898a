"""Where people are: from pixels to the floor, and from many cameras to one map."""
