"""Making the master's checks against a class that is in a confined process."""
