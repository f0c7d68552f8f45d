"""The real Quake III engine, as OpenArena ships it: its protocol, its maps, and fights on a server of our own."""
