"""From files on disk to described faces in a study."""
