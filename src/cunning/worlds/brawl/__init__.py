"""The close-combat game of Nugroho, Widiastuti, Hariadi and Purnomo (2013), section 4.2."""
