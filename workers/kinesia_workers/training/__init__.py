"""What every training shares: jobs, splits, metrics, reports and the fitting of networks."""
