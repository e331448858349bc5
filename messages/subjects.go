package messages

// Subjects names the NATS subjects of one cluster. Its value is the cluster's name, which is their
// first token. Only names that an operator or a game declares are ever part of a subject.
type Subjects string

// DefaultSubjects is the cluster name that is used when none is given.
const DefaultSubjects Subjects = "waystone"

// Node is where the node with an address takes messages for its actors.
func (s Subjects) Node(address string) string { return string(s) + ".node." + address }

// Store is where workers take a StoreRequest.
func (s Subjects) Store() string { return string(s) + ".persist.request" }

// StoreReply is where the node with an address takes a StoreReply.
func (s Subjects) StoreReply(address string) string { return string(s) + ".persist.reply." + address }

// Wake is where any one node takes a Wake.
func (s Subjects) Wake() string { return string(s) + ".persist.wake" }

// MonitorNode is where a node reports its figures.
func (s Subjects) MonitorNode(node string) string { return string(s) + ".monitor.node." + node }

// MonitorShard is where a shard's figures are reported.
func (s Subjects) MonitorShard(scene, instance string) string {
	return string(s) + ".monitor.shard." + scene + "." + instance
}

// MonitorWorker is where a worker reports its figures.
func (s Subjects) MonitorWorker(worker string) string { return string(s) + ".monitor.worker." + worker }

// Event is where events of one kind are announced.
func (s Subjects) Event(kind string) string { return string(s) + ".event." + kind }

// Admin is where one kind of an operator's request is answered.
func (s Subjects) Admin(request string) string { return string(s) + ".admin." + request }

// Post is where a backend posts to an actor.
func (s Subjects) Post() string { return string(s) + ".post" }
