"""The front doors: the HTTP gateway, its store and the command line."""
