"""What every other package stands on: errors, names, files, and the means to compile kernels."""
