// Package actions holds the tests of both providers' actions. It has no code of its own.
package actions
