"""The peer benchmark: fhash against other tools, on the same work, in turn."""
