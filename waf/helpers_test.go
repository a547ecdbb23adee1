package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	core "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"
)

// The tests play Envoy's part with grpc-go's client. What Envoy makes of the answers is tested with the controller.

const (
	withCRS  = "Include @recommended.conf\nInclude @crs-setup.conf\nInclude @owasp_crs/*.conf\n"
	noEvil   = `SecRule ARGS|REQUEST_BODY "@contains evil" "id:1,phase:2,deny,status:406"` + "\n"
	noSecret = `SecRule RESPONSE_BODY "@contains secret" "id:2,phase:4,deny,status:409"` + "\n"
	owner    = "Ingress shop/web"
	patience = time.Minute
)

func blocking(rules string) ruleSource { return ruleSource{rules + "\nSecRuleEngine On", true} }
func detecting(rules string) ruleSource {
	return ruleSource{rules + "\nSecRuleEngine DetectionOnly", false}
}

type lockedBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(bytes []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(bytes)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

type running struct {
	*firewall
	t                     *testing.T
	socket, metricsSocket string
	output                *lockedBuffer
	client                extproc.ExternalProcessorClient
}

func start(t *testing.T, changes ...func(*firewall)) *running {
	// A test's own folder can have a name that is too long for a socket.
	folder, err := os.MkdirTemp("", "waf")
	expect(t, err, nil)
	r := &running{t: t, socket: filepath.Join(folder, "s"), metricsSocket: filepath.Join(folder, "m"), output: new(lockedBuffer)}
	r.firewall = newFirewall(1, newLogger(r.output))
	for _, change := range changes {
		change(r.firewall)
	}
	stopped := make(chan error)
	go func() { stopped <- r.serve(t.Context(), r.socket, r.metricsSocket) }()
	r.awaitLog("The firewall is listening")
	connection, err := grpc.NewClient("unix:"+r.socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	expect(t, err, nil)
	r.client = extproc.NewExternalProcessorClient(connection)
	t.Cleanup(func() {
		connection.Close()
		expect(t, <-stopped, nil)
		os.RemoveAll(folder)
	})
	return r
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (r *running) awaitLog(text string) {
	r.t.Helper()
	eventually(r.t, text, func() bool { return strings.Contains(r.output.String(), text) })
}

func (r *running) scrape() string {
	response, err := clientOf(r.metricsSocket).Get("http://firewall/metrics")
	expect(r.t, err, nil)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func (r *running) awaitMetric(line string) {
	r.t.Helper()
	eventually(r.t, line, func() bool { return strings.Contains(r.scrape(), line+"\n") })
}

func zipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Write([]byte(text))
	writer.Close()
	return packed.String()
}

func metadataOf(sources ...ruleSource) metadata.MD {
	text, _ := json.Marshal(sources)
	encoded := base64.StdEncoding.EncodeToString([]byte(zipped(string(text))))
	return metadata.Pairs("portico-owner", owner, "portico-rules-id", fmt.Sprintf("%x", sha256.Sum256(text)),
		"portico-rules-0", encoded[:7], "portico-rules-1", encoded[7:])
}

// call is one request. Its methods say what the firewall answers: "pass", "error", or a refusal's status and details.
type call struct {
	t      *testing.T
	stream extproc.ExternalProcessor_ProcessClient
	last   *extproc.ProcessingResponse
}

func (r *running) call(sources ...ruleSource) *call {
	return r.callWith(metadataOf(sources...))
}

func (r *running) callWith(md metadata.MD) *call {
	ctx, cancel := context.WithTimeout(metadata.NewOutgoingContext(r.t.Context(), md), patience)
	r.t.Cleanup(cancel)
	stream, err := r.client.Process(ctx)
	expect(r.t, err, nil)
	return &call{t: r.t, stream: stream}
}

func (c *call) answer() string {
	reply, err := c.stream.Recv()
	c.last = reply
	switch refused := reply.GetImmediateResponse(); {
	case err == io.EOF:
		return "end"
	case err != nil:
		return "error"
	case refused != nil:
		return fmt.Sprint(int(refused.Status.Code), " ", refused.Details)
	}
	return "pass"
}

func (c *call) ask(message *extproc.ProcessingRequest) string {
	c.stream.Send(message)
	return c.answer()
}

func headerMessage(isLast bool, lines ...string) *extproc.HttpHeaders {
	all := new(core.HeaderMap)
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		all.Headers = append(all.Headers, &core.HeaderValue{Key: name, RawValue: []byte(value)})
	}
	return &extproc.HttpHeaders{Headers: all, EndOfStream: isLast}
}

func (c *call) headers(protocol, method, uri string, isLast bool, lines ...string) string {
	usual := []string{":method: " + method, ":path: /normalised", ":authority: shop.example:8080", "x-portico-uri: " + uri,
		"x-real-ip: 192.0.2.1", "x-request-id: r1", "user-agent: test", "accept: */*"}
	attributes, _ := structpb.NewStruct(map[string]any{"request.protocol": protocol})
	return c.ask(&extproc.ProcessingRequest{
		Request:    &extproc.ProcessingRequest_RequestHeaders{RequestHeaders: headerMessage(isLast, slices.Concat(lines, usual)...)},
		Attributes: map[string]*structpb.Struct{"envoy.filters.http.ext_proc": attributes},
	})
}

func (c *call) get(uri string, lines ...string) string {
	return c.headers("HTTP/1.1", "GET", uri, true, lines...)
}

// open begins a request whose body is still to come.
func (c *call) open(uri string, lines ...string) string {
	return c.headers("HTTP/2", "POST", uri, false, lines...)
}

func piece(text string, isLast bool) *extproc.ProcessingRequest {
	message := &extproc.HttpBody{Body: []byte(text), EndOfStream: isLast}
	return &extproc.ProcessingRequest{Request: &extproc.ProcessingRequest_RequestBody{RequestBody: message}}
}

func (c *call) post(contentType, text string, lines ...string) string {
	if answer := c.open("/", append(lines, "content-type: "+contentType)...); answer != "pass" {
		return answer
	}
	return c.ask(piece(text, true))
}

func (c *call) respond(lines ...string) string {
	message := headerMessage(false, append(lines, ":status: 200")...)
	return c.ask(&extproc.ProcessingRequest{Request: &extproc.ProcessingRequest_ResponseHeaders{ResponseHeaders: message}})
}

func (c *call) responsePiece(text string, isLast bool) string {
	message := &extproc.HttpBody{Body: []byte(text), EndOfStream: isLast}
	return c.ask(&extproc.ProcessingRequest{Request: &extproc.ProcessingRequest_ResponseBody{ResponseBody: message}})
}

func (c *call) requestMode() bodyMode  { return c.last.GetModeOverride().GetRequestBodyMode() }
func (c *call) responseMode() bodyMode { return c.last.GetModeOverride().GetResponseBodyMode() }
