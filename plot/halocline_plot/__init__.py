"""Draws Halocline's snapshots, runs and scaling studies."""
