package train

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// update takes a step of Adam (Kingma and Ba, ICLR 2015), with a cosine decay. Its coordinates are each voltage for
// the middle input, each swing about that, and the logarithms of the rest.
func (t *Trainer) update(progress float64) {
	const meanDecay, squareDecay, warmUp, clipAt = 0.9, 0.99, 15, 2
	const positiveShare = 0.3 // at the full rate, durations and resistors settle on what suits the untrained voltages
	slopes := make([]float64, len(t.variables))
	for i, v := range t.variables {
		switch slopes[i] = *v.gradient; v.kind {
		case bias:
			slopes[i] *= t.WriteVoltage
		case gain:
			if v.bias >= 0 {
				slopes[i] -= t.inputs.middle[v.channel] * *t.variables[v.bias].gradient
			}
			slopes[i] *= t.WriteVoltage / t.inputs.half[v.channel]
		case positive:
			slopes[i] *= *v.value
		}
	}
	norm := floats.Norm(slopes, 2)
	if t.UsualNorm > 0 && norm > clipAt*t.UsualNorm {
		floats.Scale(clipAt*t.UsualNorm/norm, slopes)
		norm = clipAt * t.UsualNorm
	}
	steps := float64(len(t.Scores))
	t.UsualNorm += (norm - t.UsualNorm) * max(1-meanDecay, 1/steps)
	rate := t.Rate * min(1, steps/warmUp) * decay(progress)
	for i, v := range t.variables {
		t.Mean[i] += (1 - meanDecay) * (slopes[i] - t.Mean[i])
		t.Square[i] += (1 - squareDecay) * (slopes[i]*slopes[i] - t.Square[i])
		size := math.Sqrt(t.Square[i]/(1-math.Pow(squareDecay, steps))) + 1e-6*t.UsualNorm + 1e-300
		switch move := -rate * t.Mean[i] / (1 - math.Pow(meanDecay, steps)) / size; {
		case v.kind == bias:
			*v.value += move * t.WriteVoltage
		case v.kind == gain:
			t.turn(v, move*t.WriteVoltage/t.inputs.half[v.channel])
		case progress < roundCoarse:
			*v.value *= math.Exp(positiveShare * move)
		default:
			*v.value = v.round(*v.value)
		}
	}
	t.confine()
}
