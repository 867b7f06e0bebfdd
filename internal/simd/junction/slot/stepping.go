package slot

// The coefficients of the kernels of adaptive steps.
const (
	StepWeight = 0 // the first of four
	StepSlots  = 4
)
