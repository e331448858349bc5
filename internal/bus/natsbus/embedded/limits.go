package embedded

import "time"

// startTimeout bounds the wait for the server to take connections once its files are read.
const startTimeout = 10 * time.Second
