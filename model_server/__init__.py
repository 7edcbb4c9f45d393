"""All heavy compute, behind a stateless HTTP server."""
