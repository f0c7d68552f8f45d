"""What compiled code is made of: the jit wrapper, records and random streams."""
