package main

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
)

// Some backends unpack a compressed request and some do not, so rules that block see it both ways.

// Any other word, such as the "utf-8" that some clients send, hides nothing.
var compressions = []string{"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"}

func (r *request) compressions() (found []string) {
	for _, h := range r.headers {
		if h.name != "content-encoding" {
			continue
		}
		for word := range strings.SplitSeq(strings.ToLower(h.value), ",") {
			if word = strings.TrimSpace(word); slices.Contains(compressions, word) {
				found = append(found, word)
			}
		}
	}
	return found
}

func (x *exchange) guardUnpacked(ctx context.Context, packed body) error {
	layers := x.req.compressions()
	if len(layers) == 0 || packed.length == 0 {
		return nil
	}
	for _, guard := range x.guards {
		if !guard.tx.wantsRequestBody() {
			continue
		}
		limits := guard.set.settings.request
		unpacked := x.collect(limits.limit, true)
		// It is filled during a turn, which must not be spent waiting.
		unpacked.mayWait = false
		err := x.obey(guard.run(ctx, func(tx *transaction) {
			if unpack(unpacked, packed.start, layers, tx.tap.pacer) != nil && !limits.partial {
				tx.refuse(415, "content_encoding")
			}
		}))
		if err != nil {
			return err
		}
		if err := x.obey(guard.runAgain(ctx, unpacked.body())); err != nil {
			return err
		}
	}
	return nil
}

// unpack stops just beyond the collector's limit.
func unpack(into *collector, packed string, layers []string, pacer *pacer) error {
	reader, err := unpacker(strings.NewReader(packed), layers)
	piece := make([]byte, 16*kib)
	for err == nil && !into.isFull() {
		pacer.pause()
		var size int
		size, err = reader.Read(piece)
		if err := into.makeRoom(pacer.ctx, size); err != nil {
			panic(halt{err})
		}
		into.add(piece[:size])
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func unpacker(packed io.Reader, layers []string) (io.Reader, error) {
	switch strings.Join(layers, ",") {
	case "gzip", "x-gzip":
		return gzip.NewReader(packed)
	case "deflate":
		return zlib.NewReader(packed)
	}
	return nil, errors.New("the compression is not known")
}
