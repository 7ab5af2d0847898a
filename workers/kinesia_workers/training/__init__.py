"""What every training shares: splits, metrics, reports and the fitting of networks."""
