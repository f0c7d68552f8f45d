"""The arena of Larsen and Thorsteinsson's thesis: teams of one to five fight until one side is left."""
