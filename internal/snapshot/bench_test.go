package snapshot

import (
	"fmt"
	"math"
	"testing"
)

// benchmarkViewers makes every walker a viewer. One operation is one viewer's snapshot, with its
// share of the work that is done once a frame.
func benchmarkViewers(b *testing.B, c *crowd, viewers int, radius float64, lag int, remote bool) {
	senders := make([]*sender, viewers)
	for i := range senders {
		senders[i] = newSender(uint32(i+1), radius, lag)
	}
	for _, f := range c.frames(30) {
		for _, s := range senders {
			s.encode(f)
		}
	}
	var frames []*Frame
	total := 0
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if len(frames) == 0 {
			b.StopTimer()
			frames = c.frames(max(1, 5000/len(c.walkers)))
			for j := 0; remote && j < len(frames); j++ {
				frames[j], _ = DecodeFrame(frames[j].AppendWire(nil))
			}
			b.StartTimer()
		}
		total += len(senders[i%viewers].encode(frames[0]))
		if (i+1)%viewers == 0 {
			frames = frames[1:]
		}
	}
	b.ReportMetric(float64(total)/float64(b.N), "bytes/body")
}

func BenchmarkEncodeArena(b *testing.B) {
	for _, lag := range []int{1, 2, 4, 5} {
		b.Run(fmt.Sprint("distance=", lag), func(b *testing.B) { benchmarkViewers(b, newCrowd(1, 50, 60), 50, 0, lag, false) })
	}
	b.Run("remote", func(b *testing.B) { benchmarkViewers(b, newCrowd(1, 50, 60), 50, 0, 2, true) })
}

func BenchmarkEncodeCrowd(b *testing.B) {
	for _, n := range []int{500, 1000, 5000} {
		side := 320 * math.Sqrt(float64(n)/1000)
		b.Run(fmt.Sprint("players=", n), func(b *testing.B) { benchmarkViewers(b, newCrowd(1, n, side), n, 40, 2, false) })
	}
}

func BenchmarkEncodeThousandInView(b *testing.B) {
	benchmarkViewers(b, newCrowd(1, 1000, 60), 20, 0, 2, false)
}

func BenchmarkDecodeArena(b *testing.B) {
	s := newSender(1, 0, 2)
	var bodies [][]byte
	for _, f := range newCrowd(1, 50, 60).frames(3000) {
		bodies = append(bodies, append([]byte(nil), s.encode(f)...))
	}
	var d Decoder
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if i%len(bodies) == 0 {
			d.Reset(1)
		}
		if _, err := d.Decode(bodies[i%len(bodies)]); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFrameWire(b *testing.B) {
	f := newCrowd(1, 50, 60).step()
	wire := f.AppendWire(nil)
	b.Run("encode", func(b *testing.B) {
		for b.Loop() {
			f.marshal()
		}
		b.ReportMetric(float64(len(wire)), "bytes/frame")
	})
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			if _, err := DecodeFrame(wire); err != nil {
				b.Fatal(err)
			}
		}
	})
}
