"""One function for each command. Each takes the parsed arguments and returns its result."""
