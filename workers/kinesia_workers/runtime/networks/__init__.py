"""The pretrained networks. Every `ModelSpec` in a module here is downloaded and listed."""
