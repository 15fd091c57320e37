// Package manual has only tests. They run the code of the guides under docs/guides
// on both simulators, and check that every type has its example.
package manual
