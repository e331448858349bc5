package tool

import (
	"bytes"
	"context"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/waystone-engine/waystone/internal/monitor"
)

const (
	enterScreen = "\x1b[?1049h\x1b[?25l" // The second buffer, with no cursor.
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	cursorHome  = "\x1b[H"
	clearRight  = "\x1b[K"
	clearBelow  = "\x1b[J"
	quitKeys    = "qQ\x03\x04"
)

// screen is a terminal that top has taken over.
type screen struct {
	out   *os.File
	close func()
}

// openScreen returns a context that also ends when a key asks to quit.
func openScreen(ctx context.Context, out *os.File) (context.Context, screen) {
	ctx, quit := context.WithCancel(ctx)
	keyboard := int(os.Stdin.Fd())
	before, noKeyboard := term.MakeRaw(keyboard)
	if noKeyboard == nil {
		go func() {
			defer quit()
			for keys := make([]byte, 16); ; {
				if n, err := os.Stdin.Read(keys); err != nil || bytes.ContainsAny(keys[:n], quitKeys) {
					return
				}
			}
		}()
	}
	_, _ = out.WriteString(enterScreen + cursorHome + "Listening…") // If this fails, so does the first draw.
	return ctx, screen{out, func() {
		quit()
		_, _ = out.WriteString(leaveScreen)
		if noKeyboard == nil {
			_ = term.Restore(keyboard, before)
		}
	}}
}

func (s screen) draw(cluster string, overview monitor.Overview) error {
	width, height, err := term.GetSize(int(s.out.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = 80, 24
	}
	lines := strings.Split(topView(cluster, overview, height-2), "\n")
	lines = append(lines[:min(len(lines), height-1)], "q quits")
	for i, line := range lines {
		lines[i] = cut(line, width-1) + clearRight
	}
	_, err = s.out.WriteString(cursorHome + strings.Join(lines, "\r\n") + clearBelow)
	return err
}
