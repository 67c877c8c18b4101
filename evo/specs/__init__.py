"""Specs: writing one in an interview, checking them, and working through them unattended."""
