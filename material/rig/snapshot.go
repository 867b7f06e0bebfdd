package rig

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"example.org/materio/fault"
)

// clock is appended to the circuit's snapshot: the position of the drives and dt, as 8 little-endian bytes each, and
// their CRC-32.
type clock struct {
	position int
	dt       float64
}

const clockBytes = 16 + crc32.Size

func (c clock) encode() []byte {
	data := binary.LittleEndian.AppendUint64(nil, uint64(c.position))
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(c.dt))
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func splitSnapshot(snapshot []byte) (ofCircuit []byte, c clock, err error) {
	if end := len(snapshot) - clockBytes; end >= 0 {
		c = clock{int(binary.LittleEndian.Uint64(snapshot[end:])),
			math.Float64frombits(binary.LittleEndian.Uint64(snapshot[end+8:]))}
		if c.position >= 0 && slices.Equal(snapshot[end:], c.encode()) {
			return snapshot[:end], c, nil
		}
	}
	return nil, c, fault.Inputf("not a materio snapshot, or damaged; give one that materio wrote")
}

// Snapshot implements [reservoir.Reservoir].
func (r *Rig) Snapshot() ([]byte, error) {
	data, err := r.Circuit.Snapshot()
	return append(data, clock{r.position, r.design.Dt}.encode()...), err
}

// Restore implements [reservoir.Reservoir]. The snapshot may come from a rig with other wiring and electrodes, but dt
// must be the same, or its row numbers would mean other times.
func (r *Rig) Restore(snapshot []byte) error {
	ofCircuit, c, err := splitSnapshot(snapshot)
	if err != nil {
		return err
	}
	if c.dt != r.design.Dt {
		return fault.Inputf("the snapshot was taken at dt = %g s, and time cannot go on at %g s; "+
			"keep that dt, or rewind", c.dt, r.design.Dt)
	}
	if err := r.Circuit.Restore(ofCircuit); err != nil {
		return err
	}
	r.seek(c.position)
	r.reseedNoise("restored")
	return nil
}

// RestoreRewound is [Rig.Restore] and then [Rig.Rewind], from a snapshot of any dt.
func (r *Rig) RestoreRewound(snapshot []byte) error {
	ofCircuit, _, err := splitSnapshot(snapshot)
	if err == nil {
		err = r.Circuit.Restore(ofCircuit)
	}
	if err == nil {
		r.Rewind()
	}
	return err
}
