"""From pixels to landmarks: decoding, detecting, cropping and drawing."""
