package main

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
)

// firewall is what all requests share.
type firewall struct {
	rules     *ruleCache
	turns     *turns
	blocking  *budget
	detecting *budget
	metrics   *metrics
	log       *requestLog
	// How long rules may run on one step.
	maxWork time.Duration
}

func newFirewall(cores int, logger *slog.Logger) *firewall {
	turns, metrics := newTurns(cores), newMetrics()
	return &firewall{
		rules:     newRuleCache(maxCacheBytes, turns),
		turns:     turns,
		blocking:  newBudget(blockingBudgetBytes),
		detecting: newBudget(detectingBudgetBytes),
		metrics:   metrics,
		log:       newRequestLog(logger, metrics),
		maxWork:   maxWorkTime,
	}
}

func serveUntilStopped(socket, metricsSocket string, exitWithStdin bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	if exitWithStdin {
		go func() {
			io.Copy(io.Discard, os.Stdin)
			stop()
		}()
	}
	cores := runtime.GOMAXPROCS(0)
	// While rules keep all of Go's threads busy, it looks at its sockets only every 10 ms. So it gets spare ones.
	runtime.GOMAXPROCS(cores + maxLatePerOwner + 1)
	go keepCoreRuleSetCompiled()
	return newFirewall(cores, slog.Default()).serve(ctx, socket, metricsSocket)
}

func (f *firewall) serve(ctx context.Context, socket, metricsSocket string) error {
	forEnvoy := http.NewServeMux()
	forEnvoy.HandleFunc("POST "+extproc.ExternalProcessor_Process_FullMethodName, f.process)
	forEnvoy.HandleFunc("GET "+readyPath, func(http.ResponseWriter, *http.Request) {})
	forMetrics := http.NewServeMux()
	forMetrics.Handle("GET /metrics", f.metrics.handler())

	failed := make(chan error, 2)
	for path, handler := range map[string]http.Handler{socket: forEnvoy, metricsSocket: forMetrics} {
		listener, err := listen(path)
		if err != nil {
			return err
		}
		server := newServer(handler, f.log.logger)
		go func() { failed <- server.Serve(listener) }()
		defer shutDown(server)
	}
	f.log.logger.Info("The firewall is listening", "socket", socket)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

func listen(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		os.Remove(path)
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	// Envoy runs as another user. The folder decides who can get here.
	return listener, os.Chmod(path, 0o666)
}

func newServer(handler http.Handler, logger *slog.Logger) *http.Server {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler:   handler,
		Protocols: protocols,
		ErrorLog:  slog.NewLogLogger(logger.Handler(), slog.LevelError),
		HTTP2: &http.HTTP2Config{
			// Envoy's circuit breaker is what limits these.
			MaxConcurrentStreams: math.MaxInt32,
			// A body that waits for room stays in Envoy, and does not stop the other streams of its connection.
			MaxReceiveBufferPerStream:     64 * kib,
			MaxReceiveBufferPerConnection: 1024 * mib,
		},
	}
}

func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	server.Shutdown(ctx)
}
