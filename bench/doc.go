// Package bench measures Waystone, and the servers that it is compared with, from outside. It holds
// only benchmarks, which need Linux. docs/performance.md has their figures.
package bench
