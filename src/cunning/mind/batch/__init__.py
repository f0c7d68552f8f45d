"""Deciding for many characters at once, with the processor's vector instructions."""
