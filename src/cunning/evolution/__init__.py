"""Evolution: what varies, and how the next candidates follow from the last ones' fitness. Nothing here plays."""
