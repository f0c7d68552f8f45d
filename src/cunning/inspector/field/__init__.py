"""The middle of the page: the picture of a frame, the scene as a table, and the timeline."""
