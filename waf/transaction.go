package main

import (
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/corazawaf/coraza/v3/collection"
	"github.com/corazawaf/coraza/v3/experimental/plugins/macro"
	"github.com/corazawaf/coraza/v3/experimental/plugins/plugintypes"
	"github.com/corazawaf/coraza/v3/types"
)

// transaction is Coraza's, fed so that rules see what they would in ModSecurity 3.
type transaction struct {
	types.Transaction
	state plugintypes.TransactionState
	tap   *tap
	set   *ruleSet
	req   *request
}

// body is the start of a body, and how long all that has arrived of it is.
type body struct {
	start  string
	length int
}

func (b body) upTo(limit int) string {
	return b.start[:min(limit, len(b.start))]
}

func newTransaction(set *ruleSet, req *request) *transaction {
	tx := set.waf.NewTransactionWithID(req.transactionID)
	return &transaction{tx, tx.(plugintypes.TransactionState), tx.DebugLogger().(*tap), set, req}
}

func assign(variable collection.Single, value string) {
	variable.(interface{ Set(string) }).Set(value)
}

func (tx *transaction) hasHugeVariable() bool {
	return slices.ContainsFunc(tx.state.Variables().TX().FindAll(), func(variable types.MatchData) bool {
		return max(len(variable.Key()), len(variable.Value())) > maxVariableBytes
	})
}

// refuse is for what no rule refuses. Like a rule, it does nothing while the engine only detects.
func (tx *transaction) refuse(status int, reason string) {
	if !tx.IsInterrupted() {
		tx.state.Interrupt(&types.Interruption{Action: "deny", Status: status, Data: reason})
	}
}

func (tx *transaction) requestHeaders() {
	req, variables := tx.req, tx.state.Variables()
	tx.ProcessConnection(req.client, 0, "", req.port)
	tx.SetServerName(req.hostname())
	tx.ProcessURI(req.uri, req.method, req.protocol)
	// Otherwise /%61dmin would get past a rule on /admin. Coraza decodes only the path, and only if it is well-formed.
	path, _, _ := strings.Cut(req.uri, "?")
	path = decodePercents(path)
	assign(variables.RequestURI(), decodePercents(req.uri))
	assign(variables.RequestFilename(), path)
	assign(variables.RequestBasename(), path[strings.LastIndexAny(path, `/\`)+1:])
	for _, h := range req.headers {
		// Envoy forgets how a name was spelt. This is how most clients of HTTP/1 do it.
		if strings.HasPrefix(req.protocol, "HTTP/1") {
			h.name = textproto.CanonicalMIMEHeaderKey(h.name)
		}
		tx.AddRequestHeader(h.name, h.value)
	}
	tx.ProcessRequestHeaders()
}

var percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

func decodePercents(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		value, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string([]byte{byte(value)})
	})
}

func (tx *transaction) wantsRequestBody() bool {
	return !tx.IsRuleEngineOff() && tx.IsRequestBodyAccessible()
}

// checkRequestLength answers 403, as ModSecurity 3 does.
func (tx *transaction) checkRequestLength(length int) {
	if limits := tx.set.settings.request; tx.wantsRequestBody() && length > limits.limit {
		assign(tx.state.Variables().InboundDataError(), "1")
		if !limits.partial {
			tx.refuse(403, "request_body_limit")
		}
	}
}

func (tx *transaction) requestBody(b body) {
	limits := tx.set.settings.request
	if tx.checkRequestLength(b.length); tx.IsInterrupted() {
		return
	}
	if tx.wantsRequestBody() && b.start != "" {
		tx.addRequestBody(b.upTo(limits.limit))
	}
	must(tx.ProcessRequestBody())
	if tx.state.Variables().ArgumentsLimitReached().Get() == "1" && !limits.partial {
		tx.refuse(400, "arguments_limit")
	}
}

func (tx *transaction) addRequestBody(text string) {
	variables := tx.state.Variables()
	// Coraza sets these only for a form.
	assign(variables.RequestBody(), text)
	assign(variables.RequestBodyLength(), strconv.Itoa(len(text)))
	processor := strings.ToUpper(variables.RequestBodyProcessor().Get())
	// With the Core Rule Set, Coraza would take any other body for a form.
	if processor == "" {
		return
	}
	if limit := tx.set.settings.noFilesLimit; len(text) > limit && len(text)-tx.fileBytes(processor, text) > limit {
		assign(variables.RequestBodyError(), "1")
		assign(variables.RequestBodyErrorMsg(), "Without its files, the body is larger than SecRequestBodyNoFilesLimit")
		assign(variables.InboundDataError(), "1")
		// Rule 200002 refuses it. If that was removed, padding must still not hide a body from rules that block.
		if !tx.set.blocks || tx.set.settings.request.partial {
			return
		}
	}
	interruption, _, err := tx.ReadRequestBodyFrom(strings.NewReader(text))
	must(interruption, err)
}

func (tx *transaction) fileBytes(processor, text string) (total int) {
	if processor != "MULTIPART" {
		return 0
	}
	_, parameters, _ := mime.ParseMediaType(tx.req.headers.get("content-type"))
	parts := multipart.NewReader(strings.NewReader(text), parameters["boundary"])
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return total
		}
		if part.FileName() != "" {
			size, _ := io.Copy(io.Discard, part)
			total += int(size)
		}
	}
}

func (tx *transaction) responseHeaders(all headers) {
	for _, h := range all {
		if !strings.HasPrefix(h.name, ":") && !strings.HasPrefix(h.name, "x-portico-") {
			tx.AddResponseHeader(h.name, h.value)
		}
	}
	status, _ := strconv.Atoi(all.get(":status"))
	tx.ProcessResponseHeaders(status, tx.req.protocol)
}

func (tx *transaction) responseBody(b body) {
	limits, variables := tx.set.settings.response, tx.state.Variables()
	if b.length > limits.limit {
		assign(variables.OutboundDataError(), "1")
		if !limits.partial {
			tx.refuse(403, "response_body_limit")
		}
	}
	text := b.upTo(limits.limit)
	assign(variables.ResponseBody(), text)
	assign(variables.ResponseContentLength(), strconv.Itoa(len(text)))
	// If a rule has turned on Coraza's own handling, that would overwrite them with its empty buffer.
	interruption, _, err := tx.ReadResponseBodyFrom(strings.NewReader(text))
	must(interruption, err)
	must(tx.ProcessResponseBody())
}

// must ends the step with a failure, which the pacer catches. Interruptions are read from the transaction afterwards.
func must(_ *types.Interruption, err error) {
	if err != nil {
		panic(err)
	}
}

func (tx *transaction) refusal() *refusal {
	interruption := tx.Interruption()
	if interruption == nil {
		return nil
	}
	r := &refusal{status: interruption.Status, reason: "rule_" + strconv.Itoa(interruption.RuleID)}
	if interruption.Action == "redirect" {
		r.location = interruption.Data
		if target, err := macro.NewMacro(interruption.Data); err == nil {
			r.location = target.Expand(tx.state)
		}
	} else if interruption.Data != "" {
		r.reason = interruption.Data
	}
	return r
}
