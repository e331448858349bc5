// Package cluster owns who is alive, which node runs which named actor, and getting a message there.
// Games do not need it.
//
// Join makes one incarnation of a process in the cluster, with its own actor system. Its PIDs work
// from any node, and so does an actor's name, which starts it on first use. Mail goes at most once. It
// keeps each sender's order, also across a planned move; when some may have been lost, actors get
// Changed.
//
// Two buckets hold the shared state, and every write to them is a compare-and-swap, because any read
// may be stale. The members bucket has a record for each node, which that node rewrites as its
// heartbeat and any other deletes to evict it. The owners bucket has a record for each named actor,
// which holds good for as long as the incarnation that it names is a member.
//
// That decides who should run an actor. A node that is cut off cannot know that it was evicted, so
// two may run one actor for a while: the database's epoch decides which of them may save.
package cluster
