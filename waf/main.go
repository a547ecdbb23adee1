// Portico's web application firewall: Coraza and the OWASP Core Rule Set behind Envoy's ext_proc filter.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
)

const usage = `usage: portico-waf serve --socket PATH --metrics-socket PATH [--log-format json] [--exit-with-stdin]
       portico-waf probe --socket PATH
       portico-waf check`

func main() {
	slog.SetDefault(newLogger(os.Stdout))
	debug.SetMemoryLimit(softMemoryBytes)
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New(usage)
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	socket := flags.String("socket", "", "the Unix socket for Envoy")
	metricsSocket := flags.String("metrics-socket", "", "the Unix socket for /metrics")
	format := flags.String("log-format", "json", "json is the only one")
	exitWithStdin := flags.Bool("exit-with-stdin", false, "stop when standard input is closed")
	flags.Parse(args[1:])

	switch {
	case args[0] == "serve" && *socket != "" && *metricsSocket != "" && *format == "json":
		return serveUntilStopped(*socket, *metricsSocket, *exitWithStdin)
	case args[0] == "probe" && *socket != "":
		return probe(*socket)
	case args[0] == "check":
		go keepCoreRuleSetCompiled()
		return check(os.Stdin, os.Stdout)
	}
	return errors.New(usage)
}

// newLogger spells levels as the controller's log does.
func newLogger(out io.Writer) *slog.Logger {
	lowerLevel := func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.LevelKey {
			attr.Value = slog.StringValue(strings.ToLower(attr.Value.String()))
		}
		return attr
	}
	return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: lowerLevel}))
}
