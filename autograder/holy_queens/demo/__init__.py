"""A sample course, with two assignments and a model-written class."""
