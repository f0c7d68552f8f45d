"""The experiment of Rhujittawiwat and Kotrajaras: knights and priests who share a map of Ragnarok Online."""
