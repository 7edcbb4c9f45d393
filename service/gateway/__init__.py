"""The public HTTP interface. It stores and serves results, and leaves the geometry to the model server."""
