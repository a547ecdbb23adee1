package main

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"github.com/corazawaf/coraza/v3/types"
	"github.com/corazawaf/coraza/v3/types/variables"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

var secretHeaders = []string{"authorization", "proxy-authorization", "cookie", "set-cookie"}

const withheld = "(withheld)"

// requestLog writes the lines that requests cause, at a bounded rate. One owner cannot use all of it.
type requestLog struct {
	logger  *slog.Logger
	metrics *metrics
	all     *rate.Limiter
	byOwner *lru.Cache[string, *rate.Limiter]
}

func newRequestLog(logger *slog.Logger, metrics *metrics) *requestLog {
	byOwner, _ := lru.New[string, *rate.Limiter](maxCountedOwners)
	return &requestLog{logger, metrics, rate.NewLimiter(linesPerSecond, 4*linesPerSecond), byOwner}
}

func (l *requestLog) hasRoom(owner string) bool {
	limiter, isKnown := l.byOwner.Get(owner)
	if !isKnown {
		limiter = rate.NewLimiter(linesPerOwnerSecond, 4*linesPerOwnerSecond)
		l.byOwner.Add(owner, limiter)
	}
	if limiter.Allow() && l.all.Allow() {
		return true
	}
	l.metrics.droppedLines.Inc()
	return false
}

func (l *requestLog) match(req *request, match types.MatchedRule, blocked bool) {
	if !l.hasRoom(req.owner) {
		return
	}
	rule, first := match.Rule(), match.MatchedDatas()[0]
	data := cmp.Or(first.Data(), first.Value())
	// The Core Rule Set quotes the whole value in which it found something.
	if slices.ContainsFunc(match.MatchedDatas(), isSecret) {
		data = withheld
	}
	fields := []any{"rule", rule.ID(), "message", req.scrub(match.Message()), "tags", rule.Tags(), "blocked", blocked}
	if rule.Severity() != types.RuleSeverityUnset {
		fields = append(fields, "severity", rule.Severity().String())
	}
	if first.Variable() != variables.Unknown {
		name := strings.TrimSuffix(first.Variable().Name()+":"+first.Key(), ":")
		fields = append(fields, "variable", cut(name, maxLoggedBytes))
	}
	l.logger.Warn("A firewall rule matched", append(append(fields, "data", req.scrub(data)), req.logFields()...)...)
}

// refusal is for the firewall's own limits. A rule's refusal is logged as its match, or not at all.
func (l *requestLog) refusal(req *request, refusal *refusal) {
	if !strings.HasPrefix(refusal.reason, "rule_") && l.hasRoom(req.owner) {
		l.logger.Warn("The firewall refused a request", append(req.logFields(), "reason", refusal.reason)...)
	}
}

func (l *requestLog) failure(req *request, err error) {
	if l.hasRoom(req.owner) {
		fields := append(req.logFields(), "reason", reasonOf(err), "error", cut(err.Error(), maxLoggedURIBytes))
		l.logger.Error("The firewall could not inspect a request", fields...)
	}
}

func (r *request) logFields() []any {
	return []any{
		"owner", r.owner, "requestId", cut(r.id, maxLoggedBytes), "transactionId", cut(r.transactionID, maxLoggedBytes),
		"client", r.client, "method", cut(r.method, maxLoggedBytes), "host", cut(r.host, maxLoggedBytes),
		"uri", cut(r.uri, maxLoggedURIBytes),
	}
}

func isSecret(matched types.MatchData) bool {
	switch matched.Variable() {
	case variables.RequestCookies:
		return true
	case variables.RequestHeaders, variables.ResponseHeaders:
		return slices.Contains(secretHeaders, strings.ToLower(matched.Key()))
	}
	return false
}

// scrub takes out the credentials that a macro may have put into a text, and shortens it.
func (r *request) scrub(text string) string {
	for _, h := range r.headers {
		// Replacing a very short value would only garble the text.
		if len(h.value) >= 8 && slices.Contains(secretHeaders, h.name) {
			text = strings.ReplaceAll(text, h.value, withheld)
		}
	}
	return cut(text, maxLoggedBytes)
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:limit] + "..."
}
