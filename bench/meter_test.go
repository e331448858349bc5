package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/proctest"
)

const (
	warmUp = 3 * time.Second
	window = 10 * time.Second
)

var (
	check = proctest.Check
	until = proctest.Until
)

func procFields(b *testing.B, pid int, file, after string) []string {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	check(b, err)
	_, rest, _ := strings.Cut(string(data), after)
	return strings.Fields(rest)
}

func number(b *testing.B, text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	check(b, err)
	return value
}

// cpu is the user and system seconds of some processes.
func cpu(b *testing.B, processes ...*proctest.Process) (seconds float64) {
	for _, p := range processes {
		fields := procFields(b, p.PID(), "stat", ") ")
		seconds += (number(b, fields[11]) + number(b, fields[12])) / 100
	}
	return seconds
}

func residentKiB(b *testing.B, p *proctest.Process) float64 {
	return number(b, procFields(b, p.PID(), "status", "VmRSS:")[0])
}

// metric adds up the series of a node whose names and labels start with a text.
func metric(b *testing.B, n *proctest.Node, prefix string) (sum float64) {
	_, page := proctest.Get(n.Admin + "/metrics")
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, prefix) {
			sum += number(b, strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]))
		}
	}
	return sum
}

// rates returns how fast some counts grow, a second, over one window.
func rates(counts ...func() float64) []float64 {
	time.Sleep(warmUp)
	grown, began := make([]float64, len(counts)), time.Now()
	for i, count := range counts {
		grown[i] = -count()
	}
	time.Sleep(window)
	seconds := time.Since(began).Seconds()
	for i, count := range counts {
		grown[i] = (grown[i] + count()) / seconds
	}
	return grown
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

// playing starts bots, and returns when all are in a scene.
func playing(b *testing.B, c *proctest.Cluster, scenario, scene string, count int, flags ...string) *proctest.Bots {
	want := c.Players(scene) + count
	run := proctest.StartBots(b, c.URLs()[:1], scenario, count, flags...)
	until(b, "all bots play", func() bool { return c.Players(scene) == want })
	return run
}
