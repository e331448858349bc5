package ratelimit

const (
	// sets and ways size the table: 16,384 addresses in 384 KiB. Only an address whose bucket is not
	// full needs a place, so this is how many can be in debt at once.
	sets = 2048
	ways = 8

	// ipv6Prefix is the bits of an IPv6 address that name a subscriber, who picks the rest freely.
	ipv6Prefix = 64

	// maxDebt is the most seconds that a bucket takes to fill. It keeps sums of times from overflowing.
	maxDebt = 365 * 24 * 60 * 60
)
