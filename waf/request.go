package main

import (
	"cmp"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
)

type header struct{ name, value string }

// headers have their names in lower case, as Envoy sends them.
type headers []header

func readHeaders(message *extproc.HttpHeaders) (all headers) {
	for _, h := range message.GetHeaders().GetHeaders() {
		all = append(all, header{h.Key, string(h.RawValue)})
	}
	return all
}

func (all headers) get(name string) string {
	for _, h := range all {
		if h.name == name {
			return h.value
		}
	}
	return ""
}

// contentLength is -1 if it is not given.
func (all headers) contentLength() int {
	if length, err := strconv.Atoi(all.get("content-length")); err == nil {
		return length
	}
	return -1
}

func (all headers) mediaType() string {
	mediaType, _, _ := strings.Cut(all.get("content-type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// copies says where Envoy keeps the client's own value of each header that it overwrites or removes.
// src/envoy/http/arrival.ts makes them.
var copies = func() map[string]string {
	copies := map[string]string{
		"x-forwarded-proto": "x-portico-sent-proto",
		"x-forwarded-host":  "x-original-forwarded-host",
	}
	for name := range strings.FieldsSeq(`
		x-real-ip x-request-id x-scheme x-original-forwarded-for x-original-forwarded-host
		x-forwarded-for x-forwarded-port x-forwarded-scheme x-forwarded-client-cert
		ssl-client-verify ssl-client-cert ssl-client-subject-dn ssl-client-issuer-dn
		connection upgrade transfer-encoding expect proxy`) {
		copies[name] = "x-portico-sent-" + name
	}
	return copies
}()

// originals is copies the other way round.
var originals = func() map[string]string {
	originals := map[string]string{}
	for original, copied := range copies {
		originals[copied] = original
	}
	return originals
}()

// framing is how a request's body ends.
type framing int

const (
	noBody framing = iota
	plainBody
	// The request may stay open for as long as the response does.
	grpcStream
	// Envoy has stopped parsing the connection, so it never learns of the body's end.
	upgradeBody
)

// request is a request as its client sent it.
type request struct {
	owner, id, transactionID    string
	client                      string
	port                        int
	method, uri, host, protocol string
	headers                     headers
	framing                     framing
}

func readRequest(message *extproc.ProcessingRequest, owner, transactionID string) *request {
	seen := readHeaders(message.GetRequestHeaders())
	protocol := message.Attributes["envoy.filters.http.ext_proc"].GetFields()["request.protocol"].GetStringValue()
	if protocol == "HTTP/2" || protocol == "HTTP/3" {
		// As nginx spells them.
		protocol += ".0"
	}
	port, _ := strconv.Atoi(seen.get("x-forwarded-port"))
	r := &request{
		owner:         owner,
		id:            seen.get("x-request-id"),
		transactionID: cmp.Or(transactionID, seen.get("x-request-id")),
		client:        seen.get("x-real-ip"),
		port:          port,
		method:        seen.get(":method"),
		uri:           cmp.Or(seen.get("x-portico-uri"), seen.get(":path")),
		host:          seen.get(":authority"),
		protocol:      protocol,
		headers:       asSent(seen),
	}
	if !message.GetRequestHeaders().EndOfStream {
		r.framing = r.framingOf(seen)
	}
	return r
}

func asSent(seen headers) headers {
	sent := make(headers, 0, len(seen))
	for _, h := range seen {
		switch {
		case h.name == ":authority":
			sent = append(sent, header{"host", h.value})
		case originals[h.name] != "":
			if h.value != "" {
				sent = append(sent, header{originals[h.name], h.value})
			}
		case copies[h.name] == "" && !strings.HasPrefix(h.name, ":") && !strings.HasPrefix(h.name, "x-portico-"):
			sent = append(sent, h)
		}
	}
	return sent
}

func (r *request) framingOf(seen headers) framing {
	length, mediaType := seen.contentLength(), seen.mediaType()
	// What the client claims does not count: Envoy has removed an Upgrade header that it will not act on.
	if seen.get("upgrade") != "" || seen.get("x-portico-upgrade") != "" {
		if length > 0 || r.headers.get("transfer-encoding") != "" {
			return upgradeBody
		}
		return noBody
	}
	isGRPC := mediaType == "application/grpc" || strings.HasPrefix(mediaType, "application/grpc+")
	if isGRPC && length < 0 && !strings.HasPrefix(r.protocol, "HTTP/1") {
		return grpcStream
	}
	return plainBody
}

func (r *request) sender() sender {
	// Whoever has one IPv6 address has its whole network.
	if address, err := netip.ParseAddr(r.client); err == nil && address.Unmap().Is6() {
		return sender{r.owner, netip.PrefixFrom(address, 64).Masked().String()}
	}
	return sender{r.owner, r.client}
}

func (r *request) hostname() string {
	return (&url.URL{Host: r.host}).Hostname()
}
