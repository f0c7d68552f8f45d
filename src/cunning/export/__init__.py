"""A brain or a team as one source file of C, C# or GDScript."""
