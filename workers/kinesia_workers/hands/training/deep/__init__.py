"""Networks that classify the picture of a hand, trained with torch."""
