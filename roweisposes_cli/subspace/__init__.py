"""The pose subspace: scatter, Roweis discriminant analysis, distances. Arrays in, arrays out."""
