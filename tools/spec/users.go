package main

import "github.com/virtform/virtform/spec"

func readUsers(_, _ string, _ *spec.Document) (users, error) { return users{}, nil }
