"""The tabs beside the field. Each file here that holds a `View` with a title adds one."""
