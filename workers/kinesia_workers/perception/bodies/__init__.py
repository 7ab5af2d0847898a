"""Finding bodies: quickly with BlazePose alone, or with care in the boxes of a detector."""
