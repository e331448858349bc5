package cli

import (
	"flag"
	"fmt"
	"runtime/debug"
	"strings"
)

const module = "github.com/waystone-engine/waystone"

// printHelp shows each flag's default, never its current value, which may be a secret.
func (f *Flags) printHelp() {
	var help strings.Builder
	fmt.Fprintf(&help, "%s\n\nFlags:\n", strings.TrimSpace(f.usage))
	entry := func(name, text string) {
		fmt.Fprintf(&help, "  --%s\n        %s\n", name, strings.ReplaceAll(text, "\n", "\n        "))
	}
	f.VisitAll(func(known *flag.Flag) {
		placeholder, text := flag.UnquoteUsage(known)
		switch known.DefValue {
		case "", "0", "0s", "false":
		default:
			text += " (default " + redact(known.DefValue) + ")"
		}
		entry(strings.TrimSpace(known.Name+" "+strings.ToUpper(placeholder)), text)
	})
	entry("help", "print this help")
	entry("version", "print the version")
	help.WriteString("\nA flag can also be set in the environment, such as WAYSTONE_LOG_LEVEL for --log-level.\n")
	fmt.Fprint(f.Output(), help.String())
}

// Version returns the version of Waystone that the Go toolchain recorded in this program, or
// "devel" if it recorded none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path != module {
				continue
			}
			if m.Replace != nil {
				m = m.Replace
			}
			if strings.HasPrefix(m.Version, "v") {
				return m.Version
			}
		}
	}
	return "devel"
}
