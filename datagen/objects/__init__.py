"""The things that stand in simulated rooms. Each is built upright at the origin, with its front to -Y."""
