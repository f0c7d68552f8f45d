"""Learners of rule weights. They are asked and told, and never play."""
