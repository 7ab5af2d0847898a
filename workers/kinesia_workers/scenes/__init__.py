"""What joins the capabilities."""
