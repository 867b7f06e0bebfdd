package pool

import (
	"fmt"
	"runtime/debug"
)

// Crash is a panic as an error.
type Crash struct {
	Value any
	Stack []byte // of the thread that panicked
}

func (c *Crash) Error() string { return fmt.Sprint("internal error; please report it: ", c.Value) }

// Catch calls do, and returns its error, or a [Crash] if it panics or reads a memory map that has lost its file.
func Catch(do func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = crashOf(value)
		}
	}()
	return do()
}

func crashOf(value any) *Crash {
	if crash, passedOn := value.(*Crash); passedOn {
		return crash
	}
	return &Crash{value, debug.Stack()}
}
