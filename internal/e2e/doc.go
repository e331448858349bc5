// Package e2e tests the built programs as processes, with real sockets, NATS servers, databases and
// a browser. It holds only tests.
package e2e
