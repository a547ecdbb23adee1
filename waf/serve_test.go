package main

import (
	"net"
	"os"
	"testing"
)

func TestSockets(t *testing.T) {
	r := start(t)
	expect(t, probe(r.socket), nil)
	info, _ := os.Stat(r.socket)
	expect(t, info.Mode().Perm(), 0o666)

	stale := r.socket + "2"
	listener, err := listen(stale)
	expect(t, err, nil)
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	listener.Close()
	expect(t, probe(stale) == nil, false)
	listener, err = listen(stale)
	expect(t, err, nil)
	listener.Close()
}
