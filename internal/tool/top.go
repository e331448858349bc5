package tool

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/term"

	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/messages"
)

// top only subscribes, so that a NATS user that may publish nothing can run it.
func top(flags *cli.Flags) action {
	r := newRemote(flags)
	once := flags.Bool("once", false, "listen for a second, print one view and exit")
	return func(ctx context.Context, out io.Writer, _ []string) error {
		conn, err := r.dial()
		if err != nil {
			return err
		}
		defer conn.Close()
		var mu sync.Mutex
		var board monitor.Board
		stop, err := monitor.Watch(conn, messages.Subjects(r.cluster), func(topic monitor.Topic, data []byte) {
			mu.Lock()
			defer mu.Unlock()
			board.Take(topic, data, time.Now())
		})
		if err != nil {
			return err
		}
		defer stop()
		if err := conn.NATS().LastError(); err != nil {
			return fmt.Errorf("cannot watch the cluster %q: %w", r.cluster, err)
		}

		show := func(o monitor.Overview) error {
			_, err := io.WriteString(out, topView(r.cluster, o, 0)+"\n")
			return err
		}
		if file, ok := out.(*os.File); r.json {
			show = func(o monitor.Overview) error { return printJSON(out, o) }
		} else if ok && !*once && term.IsTerminal(int(file.Fd())) {
			flags.Logger().SetLevel(hclog.Off) // A log line would tear the screen.
			var s screen
			ctx, s = openScreen(ctx, file)
			defer s.close()
			show = func(o monitor.Overview) error { return s.draw(r.cluster, o) }
		}
		for wait := firstLook; ; wait = refreshEvery {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(wait):
			}
			mu.Lock()
			overview := board.Overview(time.Now())
			mu.Unlock()
			if err := show(overview); err != nil || *once {
				return err
			}
		}
	}
}
