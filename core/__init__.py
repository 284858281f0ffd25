"""The science, arrays in and out: FACS, media, faces, features, classifiers and queries."""
