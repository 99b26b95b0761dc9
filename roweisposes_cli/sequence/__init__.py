"""From poses over time to actions. Arrays in, arrays out."""
