package npy

import (
	"encoding/binary"
	"unsafe"
)

// LittleEndian tells whether this processor stores numbers as files do.
var LittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Bytes returns the values in little-endian order. The result may share their memory.
func Bytes[T float64 | int32](values []T) []byte {
	if LittleEndian {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, values) // numbers always encode
	return encoded
}

// Values is the inverse of [Bytes], and returns a copy.
func Values[T float64 | int32](data []byte) []T {
	values := make([]T, len(data)/int(unsafe.Sizeof(T(0))))
	if LittleEndian {
		copy(Bytes(values), data)
	} else {
		_, _ = binary.Decode(data, binary.LittleEndian, values) // data is long enough
	}
	return values
}
