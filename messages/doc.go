// Package messages holds the protobuf messages that clients, nodes and workers exchange and store,
// and the names of the NATS subjects and actors that they go to. Games do not need it.
package messages
