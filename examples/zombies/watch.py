"""The same fights as `game.py`, with the inspector's marks laid over the game's frames."""

from game import HEIGHT, WIDTH
from game import fight as fight

from cunning import draw

# A place in a scene is a sprite's corner, 18 pixels off its middle.
draw.background(bounds=(-18, -18, WIDTH - 18, HEIGHT - 18), y_down=True)
