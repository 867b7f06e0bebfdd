package twin

import (
	"context"
	"math"
)

// fitResistors returns a network of resistors alone, and its loss after the trial. It drops a guess at the series
// resistor with which it stays behind the static regression, since a complete graph without one can match that.
func (s *search) fitResistors(ctx context.Context, static []lag) (resistors fitted, loss float64, err error) {
	o, err := newObjective(s.data, s.startPassive(static, 0, weakInner, s.options.Seed))
	if err == nil {
		loss, err = o.fitPassive(ctx, trialEvaluations, s.tick)
	}
	if err != nil {
		return resistors, 0, err
	}
	o.instant = true // nothing in it depends on time
	if resistors, err = s.predict(ctx, o.model); err == nil && s.trails(resistors.channels, static) {
		// Otherwise capacitors or switching would be credited with what only further steps gained.
		resistors, err = s.polish(ctx, resistors)
	}
	if err == nil && s.ohms > 0 && !s.ohmsKnown && s.trails(resistors.channels, static) {
		s.ohms = 0
		return s.fitResistors(ctx, static)
	}
	return resistors, loss, err
}

// The evaluations of L-BFGS with which a network without switching is tried, and then fitted further.
const trialEvaluations, furtherEvaluations = 50, 100

// The strengths of a start's inner nodes: one that hardly shows, and one at which they carry as much as the rest.
const weakInner, strongInner = 1, 300

// fitWithoutSwitching fits resistors alone, and then with capacitors. gain is what those take off the loss. If it is
// too little, passive is the resistors.
func (s *search) fitWithoutSwitching(ctx context.Context) (resistors, passive fitted, gain float64, err error) {
	static := s.regress(1e-9*s.Interval, s.Interval/2)
	if !s.ohmsKnown {
		s.ohms = s.guessResistance(static)
	}
	var losses [2]float64
	if resistors, losses[0], err = s.fitResistors(ctx, static); err != nil {
		return resistors, passive, 0, err
	}
	lags, delay := s.bestLags(static)
	o, err := newObjective(s.data, s.startPassive(lags, delay, weakInner, s.options.Seed))
	if err == nil {
		losses[1], err = o.fitPassive(ctx, trialEvaluations, s.tick)
	}
	if passive = resistors; err == nil && losses[0]-losses[1] >= usefulGain {
		if losses[1], err = o.fitPassive(ctx, furtherEvaluations, s.tick); err == nil {
			passive, err = s.predict(ctx, o.model)
		}
		if err == nil {
			passive, err = s.polish(ctx, passive)
		}
	}
	if err == nil {
		passive, err = s.catchUp(ctx, passive, s.startPassive(lags, delay, strongInner, s.options.Seed))
	}
	if err != nil || s.lateError(resistors.channels)-s.lateError(passive.channels) < usefulGain/2 {
		return resistors, resistors, 0, err
	}
	return resistors, passive, max(losses[0]-losses[1], usefulGain), nil
}

// behind is the ratio of errors from which a network is clearly worse than a regression.
const behind = 1.5

// trails reports whether a prediction is clearly behind the static regression in some channel.
func (d *data) trails(channels []float64, static []lag) bool {
	end := min(d.train, d.washout+passiveRows) // of the regression's rows
	for i, lag := range static {
		least := max(math.Sqrt(lag.error), leastError*d.scale[i])
		if roughness(d.residuals(channels, i, d.washout, end)) > behind*least {
			return true
		}
	}
	return false
}

// catchUp goes on while a network is clearly behind linear filters of the drives, which capacitors can often match.
// It tries another start and then that network, by L-BFGS on finer steps, and returns the best that it meets.
func (s *search) catchUp(ctx context.Context, best fitted, other *model) (fitted, error) {
	const rounds, leastGain = 8, 0.05 // in the mean logarithm of the errors
	first := max(s.washout, s.train-passiveRows)
	regress := func(bank [][]float64) ([]float64, error) {
		return s.regressChannels(first, s.train, func(int) [][]float64 { return bank })
	}
	filtered, err := regress(s.filterBank(first, s.train, best.network().Delay))
	if err != nil {
		return best, err
	}
	trails := func(channels []float64) bool { return s.compare(channels, filtered, first).Gain > 1-1/behind }
	// Where the past drives add nothing, capacitors would be credited with what only further steps gain.
	if static, err := regress(s.filterBank(first, first, 0)); err != nil || !trails(static) {
		return best, err
	}
	for _, m := range []*model{other, best.model} {
		o, err := newObjective(s.data, m.finer())
		if err != nil {
			return best, err
		}
		for round, last := 0, math.Inf(1); m.charged != nil && round < rounds && trails(best.channels); round++ {
			if err := o.correct(ctx, s.train); err != nil {
				return best, err
			}
			if _, err := o.fitPassive(ctx, furtherEvaluations, s.tick); err != nil {
				return best, err
			}
			tried, err := s.predict(ctx, o.finer())
			if err != nil {
				return best, err
			}
			now := s.lateError(tried.channels)
			if now < s.lateError(best.channels) {
				best = tried
			}
			if now > last-leastGain {
				break
			}
			last = now
		}
	}
	return best, nil
}

// polish goes on with a network without switching, by Adam on finer steps, and returns the best that it meets. Each
// round changes the error of the steps again, and what is left of that would pass for the meters' noise. So it goes on
// while rounds still help.
func (s *search) polish(ctx context.Context, best fitted) (fitted, error) {
	const iterations, leastGain = 150, 0.02 // in the mean logarithm of the errors
	d, err := newDescent(s.data, best.finer(), 1)
	if err != nil {
		return best, err
	}
	for round, rate := range []float64{0.05, 0.015, 0.005, 0.005, 0.005} {
		if err := d.correct(ctx, s.train); err != nil {
			return best, err
		}
		if err := d.descend(ctx, s.train, iterations, rate, 0, s.tick); err != nil {
			return best, err
		}
		polished, err := s.predict(ctx, d.finer())
		if err != nil {
			return best, err
		}
		gain := s.lateError(best.channels) - s.lateError(polished.channels)
		if gain > 0 {
			best = polished
		}
		if round > 0 && math.Abs(gain) < leastGain {
			break
		}
	}
	return best, nil
}
