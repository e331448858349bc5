package natsbus

import "time"

const (
	// dialTimeout bounds one attempt to connect to one server.
	dialTimeout = 2 * time.Second

	// reconnectWait and reconnectJitter space the rounds of attempts after a connection is lost. They
	// are short because players of remote shards see nothing meanwhile.
	reconnectWait   = 100 * time.Millisecond
	reconnectJitter = 100 * time.Millisecond

	// pingInterval and maxPingsOut find a connection that went silent without closing, in 4 to 6 s.
	pingInterval = 2 * time.Second
	maxPingsOut  = 2

	// writeTimeout is how long a socket may take no bytes before it is given up for a new one.
	writeTimeout = 2 * time.Second

	// flushTimeout bounds the wait for the server's answer in Subscribe, Flush and Close.
	flushTimeout = time.Second

	// complaintInterval spaces the log lines about errors that the server reports.
	complaintInterval = 5 * time.Second

	// partSize is the most bytes in one part. Other senders' messages can pass between two parts.
	partSize = 256 << 10

	// maxOffered is the bytes of large messages that wait for a taker. Past it, Publish fails.
	maxOffered = 128 << 20

	// offerLife is how long a large message waits for its first taker, and offerLinger for any others.
	offerLife   = 5 * time.Second
	offerLinger = 250 * time.Millisecond

	// partTimeout is the longest wait for the next part, and takeTimeout for all of them. Past
	// either, the message is lost. The subscriber's later messages wait meanwhile.
	partTimeout = 2 * time.Second
	takeTimeout = 15 * time.Second

	// replicas is the copies of a bucket on a cluster, so that it survives one server.
	replicas = 3

	// markerLife is how long the marker of a deleted key stays.
	markerLife = time.Minute

	// The pause before a write to a busy key is tried again doubles from busyFirstPause to busyLastPause.
	busyFirstPause = time.Millisecond
	busyLastPause  = 2048 * time.Millisecond

	// listPage and listPageBytes bound what is asked for at once. The members of a cluster fit in one
	// page. Left to itself, the server sends as much as makes it drop the connection as too slow.
	listPage      = 2048
	listPageBytes = 512 << 10

	// syncQueue holds a page of a listing, or the parts of the largest message. Each listing allocates one.
	syncQueue = 2 * listPage

	// maxListed is the most records that List returns, to bound its memory.
	maxListed = 1 << 20

	// electionWait is how long start-up waits for a JetStream cluster to elect its leaders. Each
	// attempt has openTimeout, with openRetry between them.
	electionWait = 45 * time.Second
	openTimeout  = 3 * time.Second
	openRetry    = 200 * time.Millisecond
)
