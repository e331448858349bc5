package simnet

// maxWaiting datagrams fit in a socket. Past it they are lost, as in a kernel's buffer.
const maxWaiting = 4096
