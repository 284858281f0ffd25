"""Finding faces, following them from frame to frame, and bringing them into one frame of reference."""
