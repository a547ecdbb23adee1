package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	extproc "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
)

// Each gRPC message follows a byte that says whether it is compressed, and four with its length.
const prefixBytes = 5

// stream is one gRPC call. It is served by net/http, because grpc-go takes in a whole message before it tells its
// size, and then nothing would bound the memory of bodies that arrive together.
type stream struct {
	in  io.Reader
	out http.ResponseWriter
}

func openStream(w http.ResponseWriter, r *http.Request) stream {
	w.Header().Set("Content-Type", "application/grpc")
	return stream{r.Body, w}
}

// nextSize waits for a message to begin. An error means that Envoy is done with the request.
func (s stream) nextSize() (int, error) {
	var prefix [prefixBytes]byte
	_, err := io.ReadFull(s.in, prefix[:])
	return int(binary.BigEndian.Uint32(prefix[1:])), err
}

func (s stream) read(size int) (*extproc.ProcessingRequest, error) {
	if size > maxMessageBytes {
		return nil, fmt.Errorf("Envoy sent a message of %d bytes", size)
	}
	encoded := make([]byte, size)
	if _, err := io.ReadFull(s.in, encoded); err != nil {
		return nil, errGone
	}
	message := new(extproc.ProcessingRequest)
	return message, proto.Unmarshal(encoded, message)
}

func (s stream) send(message *extproc.ProcessingResponse) error {
	encoded, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, prefixBytes, 64), message)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(encoded[1:], uint32(len(encoded)-prefixBytes))
	if _, err := s.out.Write(encoded); err != nil {
		return errGone
	}
	s.out.(http.Flusher).Flush()
	return nil
}

// end without an error lets the rest of the request and its response pass.
func (s stream) end(err error) {
	code := codes.OK
	if err != nil {
		code = codes.Unavailable
		s.out.Header().Set(http.TrailerPrefix+"Grpc-Message", url.PathEscape(cut(err.Error(), maxLoggedBytes)))
	}
	s.out.Header().Set(http.TrailerPrefix+"Grpc-Status", strconv.Itoa(int(code)))
}
