package main

import (
	core "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	filter "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	envoytype "github.com/envoyproxy/go-control-plane/envoy/type/v3"
)

// How Envoy sends a body.
const (
	// Not at all.
	unseen = filter.ProcessingMode_NONE
	// In one piece, and nothing goes on before the answer. Above its buffer's limit, Envoy refuses the request.
	whole = filter.ProcessingMode_BUFFERED
	// The same, but what does not fit in the buffer passes unseen.
	startOnly = filter.ProcessingMode_BUFFERED_PARTIAL
	// The headers go on at once, and each piece when it has been answered.
	inPieces = filter.ProcessingMode_STREAMED
)

type bodyMode = filter.ProcessingMode_BodySendMode

type refusal struct {
	status   int
	reason   string
	location string
}

func (r *refusal) reply() *extproc.ProcessingResponse {
	status := r.status
	// Envoy would make 200 of it.
	if status < 200 || status > 599 {
		status = 403
	}
	response := &extproc.ImmediateResponse{
		Status:  &envoytype.HttpStatus{Code: envoytype.StatusCode(status)},
		Details: "firewall_" + r.reason,
	}
	if r.location != "" {
		location := &core.HeaderValue{Key: "location", RawValue: []byte(r.location)}
		response.Headers = &extproc.HeaderMutation{SetHeaders: []*core.HeaderValueOption{{Header: location}}}
	}
	return &extproc.ProcessingResponse{Response: &extproc.ProcessingResponse_ImmediateResponse{ImmediateResponse: response}}
}

// modeOf asks for trailers too, since a body that has them is never marked as ended.
func modeOf(request, response bodyMode, wantsResponse bool) *filter.ProcessingMode {
	mode := &filter.ProcessingMode{RequestBodyMode: request, ResponseBodyMode: response}
	if request != unseen {
		mode.RequestTrailerMode = filter.ProcessingMode_SEND
	}
	if wantsResponse {
		mode.ResponseHeaderMode = filter.ProcessingMode_SEND
		// This also keeps Envoy from ending the call at the response's headers, while a request still streams.
		mode.ResponseTrailerMode = filter.ProcessingMode_SEND
	}
	return mode
}

// consentTo lets what the message brought go on unchanged.
func consentTo(message *extproc.ProcessingRequest) *extproc.ProcessingResponse {
	reply := new(extproc.ProcessingResponse)
	switch message.Request.(type) {
	case *extproc.ProcessingRequest_RequestHeaders:
		reply.Response = &extproc.ProcessingResponse_RequestHeaders{RequestHeaders: &extproc.HeadersResponse{}}
	case *extproc.ProcessingRequest_RequestBody:
		reply.Response = &extproc.ProcessingResponse_RequestBody{RequestBody: &extproc.BodyResponse{}}
	case *extproc.ProcessingRequest_RequestTrailers:
		reply.Response = &extproc.ProcessingResponse_RequestTrailers{RequestTrailers: &extproc.TrailersResponse{}}
	case *extproc.ProcessingRequest_ResponseHeaders:
		reply.Response = &extproc.ProcessingResponse_ResponseHeaders{ResponseHeaders: &extproc.HeadersResponse{}}
	case *extproc.ProcessingRequest_ResponseBody:
		reply.Response = &extproc.ProcessingResponse_ResponseBody{ResponseBody: &extproc.BodyResponse{}}
	case *extproc.ProcessingRequest_ResponseTrailers:
		reply.Response = &extproc.ProcessingResponse_ResponseTrailers{ResponseTrailers: &extproc.TrailersResponse{}}
	}
	return reply
}

func consentToRequestPiece() *extproc.ProcessingResponse {
	return consentTo(&extproc.ProcessingRequest{Request: &extproc.ProcessingRequest_RequestBody{}})
}
