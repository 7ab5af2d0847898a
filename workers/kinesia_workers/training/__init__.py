"""What every training shares: jobs, splits, metrics, the torch loop and exports."""
