package main

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// What is counted under this label would have made too many series.
const other = "other"

type metrics struct {
	registry                    *prometheus.Registry
	requests, matches, failures *prometheus.CounterVec
	droppedLines                prometheus.Counter
	inspection                  prometheus.Histogram
	owners, ownersRules         labels
}

func newMetrics() *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "portico_waf_" + name, Help: help}, labels)
	}
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: counter("requests_total", "Requests: passed, refused, failed, uninspected or abandoned.", "owner", "result"),
		matches:  counter("matches_total", "Matches of rules that log.", "owner", "rule"),
		failures: counter("failures_total", "Inspections that could not be finished.", "reason"),
		droppedLines: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "portico_waf_dropped_log_lines_total", Help: "Log lines that the rate limit left out.",
		}),
		inspection: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "portico_waf_inspection_seconds", Help: "How long rules ran on a request and its response.",
			Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 5},
		}),
		owners:      labels{limit: maxCountedOwners, known: map[string]bool{}},
		ownersRules: labels{limit: maxCountedOwnersRules, known: map[string]bool{}},
	}
	m.registry.MustRegister(m.requests, m.matches, m.failures, m.droppedLines, m.inspection)
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) countRequest(owner, result string, worked time.Duration) {
	m.requests.WithLabelValues(m.ownerLabel(owner), result).Inc()
	m.inspection.Observe(worked.Seconds())
}

func (m *metrics) countMatch(owner string, id int) {
	owner, rule := m.ownerLabel(owner), strconv.Itoa(id)
	if !m.ownersRules.admit(owner + " " + rule) {
		rule = other
	}
	m.matches.WithLabelValues(owner, rule).Inc()
}

func (m *metrics) ownerLabel(owner string) string {
	if !m.owners.admit(owner) {
		return other
	}
	// The library panics on anything else.
	return strings.ToValidUTF8(owner, "?")
}

// labels remembers the first values that it is given, up to a limit.
type labels struct {
	limit int
	mutex sync.Mutex
	known map[string]bool
}

func (l *labels) admit(value string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.known) < l.limit {
		l.known[value] = true
	}
	return l.known[value]
}
