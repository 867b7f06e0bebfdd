//go:build unix && (amd64 || arm64)

package table

import (
	"os"

	"golang.org/x/sys/unix"
)

// mapFile maps a part of a file; writes stay in this process. These processors read numbers at any alignment, which an
// array in a zip file needs.
func mapFile(file *os.File, start int64, size int) ([]byte, error) {
	lead := int(start) % os.Getpagesize()
	pages, err := unix.Mmap(int(file.Fd()), start-int64(lead), lead+size,
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	return pages[lead:], nil
}
