"""`whatmoved bench`: how accurate and how fast a comparison is."""
