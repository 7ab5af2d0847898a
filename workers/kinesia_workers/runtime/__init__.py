"""Networks as data, their downloads, and the engines that run them."""
