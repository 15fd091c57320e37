package engine

// This file serves the callers that still spell out a path. It goes with the last of them.

// At builds a Path.
func At(template string, args ...string) Path { return Path{Template: template, Args: args} }
