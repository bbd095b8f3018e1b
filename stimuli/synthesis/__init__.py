"""Maximum-entropy controls that have a set's turning angles."""
