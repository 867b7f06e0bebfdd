package circuit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"example.org/materio/fault"
)

// A snapshot consists of the magic text, a little-endian header, the lists whose lengths the header gives, and a CRC-32
// of all that. Nodes and junctions follow the user's numbering. In format 2 an adaptive circuit's [progress] comes
// before the CRC. In format 3 the number of pads with a capacitance, and their charges, come before any progress.
const (
	magic                                      = "materio circuit\n"
	fixedVersion, adaptiveVersion, padsVersion = 1, 2, 3
)

type digest = [sha256.Size]byte

type header struct {
	Version          uint32
	Nodes, Junctions int64
	Network          digest
	Model            [32]byte
	Ends             digest // of the first and last electrodes, for which the path holds
	Row, PathRow     int64
	Supplied, Stored float64

	States, Path, Limits, Failures, SwitchOn uint32 // the lengths of the lists
}

// limit is a source that is at its compliance, identified by its first node.
type limit struct{ Node, Sign int32 }

type snapshot struct {
	header
	states, voltages []float64
	path             []int32
	limits           []limit
	failures         []Failure
	switchOn         []int64
	charges          []charge
	progress         []byte
}

func (s *snapshot) lists() []any {
	return []any{s.states, s.voltages, s.path, s.limits, s.failures, s.switchOn}
}

func (h *header) listBytes() int64 {
	return 8*(int64(h.States)+1)*h.Junctions + 4*int64(h.Path) + 8*int64(h.Limits) +
		16*int64(h.Failures) + 8*int64(h.SwitchOn)
}

func digestOf(lists ...[]int32) digest {
	hash := sha256.New()
	for _, list := range lists {
		_ = binary.Write(hash, binary.LittleEndian, int64(len(list))) // a hash takes any write
		_ = binary.Write(hash, binary.LittleEndian, list)
	}
	return digest(hash.Sum(nil))
}

func (d *Design) fingerprint() digest {
	return digestOf([]int32{int32(d.Graph.Nodes)}, d.Graph.A, d.Graph.B, d.Resistors.A, d.Resistors.B)
}

// identity returns the header fields that identify the network, the model and the end electrodes.
func (c *Circuit) identity() header {
	e, electrodes := c.engine, c.design.Electrodes
	h := header{Version: fixedVersion, Nodes: int64(len(e.nodeAt)), Junctions: int64(len(e.junctions)),
		Network: e.fingerprint(),
		Ends:    digestOf(electrodes[0].Nodes, electrodes[len(electrodes)-1].Nodes), States: uint32(len(e.bank.State))}
	copy(h.Model[:], e.bank.Law.Signature())
	return h
}

// Snapshot returns the circuit's complete state, with its row, energy, first path and switch-on rows. It can be
// restored in any lane and on any machine.
func (c *Circuit) Snapshot() ([]byte, error) {
	if c.broken != nil {
		return nil, c.broken
	}
	e := c.engine
	s := snapshot{header: c.identity(), states: c.States(nil), voltages: make([]float64, len(e.junctions)),
		failures: c.imperfections.failures}
	pathRow, path := c.FirstPath()
	s.path = path
	for _, row := range c.SwitchOnRows() {
		s.switchOn = append(s.switchOn, int64(row))
	}
	var progress []any
	limited := c.limited
	if c.stepper != nil {
		s.Version, progress, limited = adaptiveVersion, c.stepper.save(), c.stepper.points[0].limited
	}
	if charges := c.charges(); charges != nil {
		s.Version, progress = padsVersion, append([]any{uint32(len(charges)), charges}, progress...)
	}
	c.gather(s.voltages, e.bank.Voltage, e.junctions)
	for i, sign := range limited {
		if sign != 0 {
			s.limits = append(s.limits, limit{c.design.Electrodes[i].Nodes[0], int32(sign)})
		}
	}
	s.Row, s.PathRow, s.Supplied, s.Stored = int64(c.row), int64(pathRow), c.supplied, c.stored()
	s.Path, s.Limits, s.Failures, s.SwitchOn = uint32(len(s.path)), uint32(len(s.limits)),
		uint32(len(s.failures)), uint32(len(s.switchOn))
	const spare = 64 // so that a caller can append a few bytes without copying them all
	size := len(magic) + binary.Size(&s.header) + int(s.listBytes()) + crc32.Size + spare
	for _, piece := range progress {
		size += binary.Size(piece)
	}
	data := append(make([]byte, 0, size), magic...)
	for _, piece := range slices.Concat([]any{&s.header}, s.lists(), progress) {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, piece); err != nil {
			return nil, err
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// Restore returns the circuit to a snapshot of the same network and the same kind of model. Electrodes, parameters,
// dt and seed may differ; if the first or last electrode does, the first path is looked for afresh.
// A snapshot that is refused leaves the circuit as it was.
func (c *Circuit) Restore(data []byte) error {
	own := c.identity()
	s, err := decode(data, own)
	if err != nil {
		return err
	}
	if err := c.setBank(s.states); err != nil {
		return err
	}
	c.scatter(c.engine.bank.Voltage, s.voltages)
	c.setCharges(s.charges)
	c.row, c.epoch, c.broken = int(s.Row), 0, nil
	c.path.reset()
	if s.Ends == own.Ends && len(s.path) > 0 {
		c.path.row, c.path.time, c.path.nodes = int(s.PathRow), float64(s.PathRow)*c.design.Dt, s.path
	}
	c.resetSwitchRecorder(s.switchOn)
	c.replaceFailures(s.failures)
	for i, electrode := range c.design.Electrodes {
		c.limited[i] = 0
		for _, l := range s.limits {
			if l.Node == electrode.Nodes[0] && !math.IsInf(electrode.Limit(float64(l.Sign)), 1) {
				c.limited[i] = int8(max(-1, min(l.Sign, 1)))
			}
		}
	}
	if c.stepper != nil {
		c.stepper.begin()
	}
	if c.supplied = s.Supplied + (c.stored() - s.Stored); c.stepper != nil {
		c.stepper.resume(s.progress)
	}
	return nil
}

func errDamaged() error {
	return fault.Inputf("the snapshot is damaged or truncated; take it again")
}

func decode(data []byte, own header) (*snapshot, error) {
	body, isSnapshot := bytes.CutPrefix(data, []byte(magic))
	if !isSnapshot {
		return nil, fault.Inputf("this is not a snapshot of a circuit; give one that materio wrote")
	}
	end := len(data) - crc32.Size
	if len(body) < 4+crc32.Size || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged()
	}
	if found := binary.LittleEndian.Uint32(body); found < fixedVersion || found > padsVersion {
		return nil, fault.Inputf("the snapshot has format %d, and this program reads up to format %d; take it again",
			found, padsVersion)
	}
	s, body := new(snapshot), data[len(magic):end]
	used, err := binary.Decode(body, binary.LittleEndian, &s.header)
	if err != nil {
		return nil, errDamaged()
	}
	if err := s.match(own); err != nil {
		return nil, err
	}
	if !s.readLists(body[used:]) {
		return nil, errDamaged()
	}
	return s, nil
}

func (h *header) match(own header) error {
	name := func(padded [32]byte) []byte { return bytes.TrimRight(padded[:], "\x00") }
	switch {
	case h.Network != own.Network || h.Junctions != own.Junctions:
		return fault.Inputf("the snapshot is of another network (%d wires and %d junctions; this one has %d and %d); "+
			"use the network, and the seed, that it was taken with",
			h.Nodes, h.Junctions, own.Nodes, own.Junctions)
	case h.Model != own.Model || h.States != own.States:
		return fault.Inputf("the snapshot is of %q junctions, and these are %q; use the model that it was taken with",
			name(h.Model), name(own.Model))
	}
	return nil
}

// readLists decodes the lists after the header, and reports whether they match it and hold valid values.
func (s *snapshot) readLists(rest []byte) bool {
	if extra := int64(len(rest)) - s.listBytes(); extra < 0 || extra > 0 && s.Version == fixedVersion ||
		s.SwitchOn != 0 && int64(s.SwitchOn) != s.Junctions {
		return false
	}
	s.states, s.voltages = make([]float64, int64(s.States)*s.Junctions), make([]float64, s.Junctions)
	s.path, s.limits = make([]int32, s.Path), make([]limit, s.Limits)
	s.failures, s.switchOn = make([]Failure, s.Failures), make([]int64, s.SwitchOn)
	for _, list := range s.lists() {
		used, err := binary.Decode(rest, binary.LittleEndian, list)
		if err != nil {
			return false
		}
		rest = rest[used:]
	}
	s.progress = rest
	return (s.Version != padsVersion || s.readCharges()) && s.Row >= 0 &&
		!notFinite(s.Supplied+s.Stored) && !slices.ContainsFunc(s.voltages, notFinite) &&
		!slices.ContainsFunc(s.path, func(v int32) bool { return v < 0 || int64(v) >= s.Nodes }) &&
		!slices.ContainsFunc(s.failures, func(f Failure) bool { return f.Junction < 0 || f.Junction >= s.Junctions })
}

// readCharges takes the pads' charges off the front of the progress, and reports whether they are valid.
func (s *snapshot) readCharges() bool {
	var count uint32
	head, err := binary.Decode(s.progress, binary.LittleEndian, &count)
	if err != nil || int(count) > len(s.progress) {
		return false
	}
	s.charges = make([]charge, count)
	used, err := binary.Decode(s.progress[head:], binary.LittleEndian, s.charges)
	s.progress = s.progress[head+used:]
	return err == nil && !slices.ContainsFunc(s.charges, func(q charge) bool { return notFinite(q.Voltage) })
}
