// The bounds of docs/protocol.md. Sizes are in bytes, and times in milliseconds.

export const protocolVersion = 1;
/** What fits a sealed UDP datagram, so that both transports carry the same packets. */
export const maxPacket = 1178;
/** A packet, less its flags, sequence and longest ack header. */
export const maxBody = maxPacket - 10;
/** A chunk's offset and length. */
export const chunkHeader = 6;
/** The largest payload, and room for the protobuf around it. */
export const maxMessage = 260 << 10;
/** Unconfirmed reliable data. Past it, a message waits with its sender. */
export const maxQueued = 1 << 20;
/** How far a chunk may reach past the first byte that is missing. */
export const streamWindow = 1 << 16;
/** Separate runs of bytes that may wait for a gap before them. */
export const maxRuns = 128;

/** What one ack header can confirm. */
export const maxInFlight = 32;
/** Reliable data alone may fill half of the window, which leaves the rest to inputs. */
export const maxBulkInFlight = 16;
/** Packets sent whose time and chunk are kept. */
export const remembered = 64;
/** A packet is lost once one this much newer is confirmed. */
export const overtakenBy = 3;
/** Accepted packets after which an ack is owed. */
export const ackAfterPackets = 5;

/** How long reliable data waits for its ack. */
export const ackDelay = 50;
export const keepAlive = 250;
/** An ack's delay when it is too long to say. */
export const unknownDelay = 255;
/** The resend timeout before a round trip is known, and what is added to one afterwards. */
export const firstResend = 300;
export const resendSlack = 100;
