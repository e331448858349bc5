package grid

const (
	// maxLine is the farthest row or column, in cells from the origin. All beyond it share one,
	// so that the difference of two fits an int64.
	maxLine = 1 << 60

	// slack widens a query, as a fraction of its radius, so that rounding loses no point that a
	// caller's own distance test would keep.
	slack = 1e-9
)
