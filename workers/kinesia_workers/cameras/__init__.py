"""Reading the cameras that have a `source`. Their frames go to the `infer` queue."""
