"""The inspector: a page on which a designer watches a fight, asks why, edits and trains."""
