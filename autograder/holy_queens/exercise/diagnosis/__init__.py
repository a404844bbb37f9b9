"""Naming a mistake by the boards that an answer gets wrong."""
