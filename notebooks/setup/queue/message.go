package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log"
	"slices"

	"github.com/go-zeromq/zmq4"
)

// A message is in the wire format of Jupyter's "Messaging" specification: the
// route, a delimiter, a signature, four parts in JSON, and any raw buffers.
type message struct {
	route   [][]byte
	parts   [4][]byte
	buffers [][]byte
}

const delimiter = "<IDS|MSG>"

// The places of a message's parts.
const (
	headerPart = iota
	parentPart
	_ // metadata
	contentPart
)

type header struct {
	ID   string `json:"msg_id"`
	Type string `json:"msg_type"`
}

// content holds the fields of requests and replies that the queue reads.
type content struct {
	Status      string
	StopOnError *bool `json:"stop_on_error"`
}

func (m message) header() header   { return decode[header](m.parts[headerPart]) }
func (m message) parent() header   { return decode[header](m.parts[parentPart]) }
func (m message) content() content { return decode[content](m.parts[contentPart]) }

func (m message) withContent(fields map[string]any) message {
	m.parts[contentPart] = encode(fields)
	return m
}

// decode leaves a malformed part for the message's recipient to report.
func decode[T any](part []byte) (v T) {
	_ = json.Unmarshal(part, &v)
	return v
}

func encode(fields map[string]any) []byte {
	encoded, _ := json.Marshal(fields) // They are constants, or came from JSON.
	return encoded
}

// A signer holds the key that Jupyter and the kernel share.
type signer string

func (key signer) signature(m message) []byte {
	if key == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(slices.Concat(m.parts[:]...))
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (key signer) frames(m message) [][]byte {
	return slices.Concat(m.route, [][]byte{[]byte(delimiter), key.signature(m)}, m.parts[:], m.buffers)
}

// parse reports whether the frames are a message that was signed with the key.
func (key signer) parse(frames [][]byte) (m message, ok bool) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+2+len(m.parts) {
		return m, false
	}
	signature, rest := frames[at+1], frames[at+2:]
	m.route, m.buffers = frames[:at], rest[copy(m.parts[:], rest):]
	return m, hmac.Equal(signature, key.signature(m))
}

// receive hands on each signed message until the socket closes.
func (key signer) receive(socket zmq4.Socket, handle func(message)) {
	for {
		wire, err := socket.Recv()
		if err != nil {
			return
		}
		if m, ok := key.parse(wire.Frames); ok {
			handle(m)
		}
	}
}

func (key signer) sender(socket zmq4.Socket) func(message) {
	return func(m message) {
		if err := socket.SendMulti(zmq4.NewMsgFrom(key.frames(m)...)); err != nil {
			log.Printf("the kernel's queue lost a %s: %v", m.header().Type, err)
		}
	}
}
