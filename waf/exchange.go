package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
)

// errRefused ends an exchange whose request has been answered by the firewall.
var errRefused = errors.New("the request was refused")

// exchange is the talk with Envoy about one request and its response. phases.go has what is said.
type exchange struct {
	*firewall
	stream stream
	req    *request
	// The inspections of the sets that block, and of those that do not.
	guards    []*inspection
	detectors []*detector

	requestMode, responseMode bodyMode
	// Each is set while that body is awaited.
	requestBody, responseBody *collector
	messages                  *grpcMessages
	awaitsResponse            bool
	responseType              string
	// Transactions keep bodies until they end.
	collectors []*collector
}

func (f *firewall) process(w http.ResponseWriter, r *http.Request) {
	x := &exchange{firewall: f, stream: openStream(w, r), req: &request{owner: r.Header.Get("portico-owner")}}
	err := x.talk(r.Context(), r.Header)
	result := "passed"
	switch {
	case errors.Is(err, errRefused):
		result, err = "refused", nil
	case errors.Is(err, errGone):
		result = "abandoned"
	case err != nil:
		result = "failed"
		f.fail(x.req, err)
	}
	x.stream.end(err)
	// Envoy may be waiting for the call to end.
	go x.finish(result)
}

func (f *firewall) fail(req *request, err error) {
	f.metrics.failures.WithLabelValues(reasonOf(err)).Inc()
	f.log.failure(req, err)
}

func (x *exchange) talk(ctx context.Context, metadata http.Header) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the firewall failed: %v", cause)
		}
	}()
	for isFirst := true; isFirst || x.awaitsMore(); isFirst = false {
		size, err := x.stream.nextSize()
		if err != nil {
			// This is also how Envoy says that it has nothing more to send.
			if isFirst || x.requestBody != nil {
				return errGone
			}
			return nil
		}
		if err := x.answer(ctx, size, metadata); err != nil {
			return err
		}
	}
	return nil
}

func (x *exchange) awaitsMore() bool {
	return x.requestBody != nil || x.messages != nil || x.awaitsResponse || x.responseBody != nil
}

func (x *exchange) answer(ctx context.Context, size int, metadata http.Header) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if err := x.makeRoom(ctx, size); err != nil {
		return err
	}
	message, err := x.stream.read(size)
	if err != nil {
		return err
	}
	reply := consentTo(message)
	switch part := message.Request.(type) {
	case *extproc.ProcessingRequest_RequestHeaders:
		if err := x.begin(message, metadata); err != nil {
			return err
		}
		err = x.requestHeaders(ctx)
		reply.ModeOverride = modeOf(x.requestMode, unseen, x.awaitsResponse)
	case *extproc.ProcessingRequest_RequestBody:
		if x.messages != nil {
			return x.grpcPiece(ctx, part.RequestBody.Body, part.RequestBody.EndOfStream)
		}
		err = x.requestPiece(ctx, part.RequestBody.Body, part.RequestBody.EndOfStream)
	case *extproc.ProcessingRequest_RequestTrailers:
		err = x.endRequest(ctx)
	case *extproc.ProcessingRequest_ResponseHeaders:
		err = x.responseHeaders(ctx, readHeaders(part.ResponseHeaders), part.ResponseHeaders.EndOfStream)
		reply.ModeOverride = modeOf(x.requestMode, x.responseMode, true)
	case *extproc.ProcessingRequest_ResponseBody:
		err = x.responsePiece(ctx, part.ResponseBody.Body, part.ResponseBody.EndOfStream)
	case *extproc.ProcessingRequest_ResponseTrailers:
		err = x.endResponse(ctx)
	}
	if err != nil {
		return err
	}
	return x.stream.send(reply)
}

func (x *exchange) begin(message *extproc.ProcessingRequest, metadata http.Header) error {
	x.req = readRequest(message, x.req.owner, metadata.Get("portico-transaction-id"))
	sets, err := x.rules.get(metadata, x.req.owner)
	for _, set := range sets {
		in := &inspection{firewall: x.firewall, set: set, req: x.req, logged: map[int]bool{}}
		if set.blocks {
			x.guards = append(x.guards, in)
		} else {
			x.detectors = append(x.detectors, startDetector(in))
		}
	}
	return err
}

func (x *exchange) collect(limit int, isForGuards bool) *collector {
	c := &collector{limit: limit, from: x.req.sender(), budget: x.detecting}
	if isForGuards {
		c.budget, c.mayWait = x.blocking, true
	}
	x.collectors = append(x.collectors, c)
	return c
}

func (x *exchange) makeRoom(ctx context.Context, size int) error {
	if x.messages != nil {
		return x.messages.makeRoom(ctx, size)
	}
	// A response ends the wait for the request's body, so at most one of them is awaited.
	for _, awaited := range []**collector{&x.requestBody, &x.responseBody} {
		if *awaited == nil {
			continue
		}
		if err := (*awaited).makeRoom(ctx, size); err != nil && (*awaited).mayWait {
			return err
		} else if err != nil {
			*awaited = nil
			for _, detector := range x.detectors {
				detector.drop(err)
			}
		}
	}
	return nil
}

// inspect has every set take a step, but waits only for those that block.
func (x *exchange) inspect(ctx context.Context, do step) error {
	x.detect(do)
	return x.guard(ctx, do)
}

func (x *exchange) detect(do step) {
	for _, detector := range x.detectors {
		detector.add(do)
	}
}

func (x *exchange) guard(ctx context.Context, do step) error {
	for _, guard := range x.guards {
		if err := x.obey(guard.run(ctx, do)); err != nil {
			return err
		}
	}
	return nil
}

// obey returns an error unless the request may go on.
func (x *exchange) obey(refusal *refusal, err error) error {
	if refusal == nil {
		return err
	}
	x.log.refusal(x.req, refusal)
	if err := x.stream.send(refusal.reply()); err != nil {
		return err
	}
	return errRefused
}

func (x *exchange) finish(result string) {
	inspections := slices.Clone(x.guards)
	for _, guard := range x.guards {
		guard.finish()
	}
	for _, detector := range x.detectors {
		detector.wait()
		inspections = append(inspections, detector.inspection)
		if result == "passed" && (detector.hasFailed || detector.hasDropped) {
			result = "uninspected"
		}
	}
	for _, collector := range x.collectors {
		collector.release()
	}
	var worked time.Duration
	for _, in := range inspections {
		worked += in.worked
	}
	x.metrics.countRequest(x.req.owner, result, worked)
}
