// Package simulation runs whole clusters on virtual time under seeded faults, and holds them to the
// promises. It holds only tests. docs/testing.md says how to run them.
package simulation
