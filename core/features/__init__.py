"""From a face to the coordinates that the classifiers and the query function work in."""
