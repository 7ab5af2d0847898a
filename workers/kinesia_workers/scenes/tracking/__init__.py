"""A scene over time: the one path that streams and videos share."""
