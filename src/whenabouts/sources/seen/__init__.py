"""What is seen: the shots of any video, and the objects of a fixed camera, as one answer."""
