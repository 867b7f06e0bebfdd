package paper

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"example.org/materio/figure"
	"example.org/materio/internal/report/view"
)

const (
	networkSide = 300
	// Beyond this many marks a network is drawn as an image, so that its file stays small.
	maxVectorMarks = 25_000
)

var metal = view.Hex(0x7a9cc6)

// pathColour returns a colour that the layer does not use. Categories take every hue.
func pathColour(layer *view.Layer) color.RGBA {
	if layer != nil && layer.Colouring.Scale == figure.Categorical {
		return ink
	}
	return view.Hex(0x19d1c6)
}

// networkPictures draws the last frame of each layer, and the first layer at the moment when the first path forms.
func networkPictures(scene *view.Scene) (pictures []Picture) {
	if len(scene.Layers) == 0 {
		return []Picture{networkPicture(scene, nil)}
	}
	for i := range scene.Layers {
		pictures = append(pictures, networkPicture(scene, &scene.Layers[i]))
		if len(scene.Layers) > 1 {
			pictures[i].Variant = scene.Layers[i].Value.Label
		}
	}
	early := scene.Layers[0]
	if k, formed := scene.PathFrame(early); formed && k+1 < len(early.FrameTimes) {
		early.Frames, early.FrameTimes = early.Frames[:k+1], early.FrameTimes[:k+1]
		picture := networkPicture(scene, &early)
		picture.Variant = "first path"
		pictures = append(pictures, picture)
	}
	return pictures
}

func networkPicture(scene *view.Scene, layer *view.Layer) Picture {
	b := box{2 * margin, 2 * margin, 2*margin + networkSide*scene.Width, 2*margin + networkSide*scene.Height}
	picture := Picture{Width: b.right + 2*margin, Height: b.top + 2*margin + lineHeight}
	beside := box{b.left, b.bottom + 0.15*b.height(), b.right + margin, b.top - 0.15*b.height()}
	var bar colourBar
	if layer != nil {
		bar = newColourBar(layer.Colouring, view.Light, beside.height())
		picture.Width += bar.width()
		picture.Moment = lastMoment(layer.FrameTimes, seconds)
	}
	picture.draw = func(s sheet) {
		drawScene(s, b, scene, layer)
		labelElectrodes(s, b, scene.Electrodes)
		y := b.top + margin + lineHeight/2
		if len(scene.Path) > 0 {
			s.stroke(pathColour(layer), 2, line(b.left, y, b.left+14, y))
			s.text(ink, b.left+17, y, start, "First path")
		}
		if layer == nil {
			return
		}
		bar.draw(s, beside)
		s.text(ink, b.right, y, end, picture.Moment)
	}
	return picture
}

// pen draws marks, given in the scene's coordinates, as lines and dots of the given widths in points.
type pen func(marks []view.Segment, colour color.RGBA, lineWidth, dotWidth float64)

func vectorPen(s sheet, b box) pen {
	return func(marks []view.Segment, colour color.RGBA, lineWidth, dotWidth float64) {
		lines, dots := s.scratchPaths()
		for _, m := range marks {
			x, y := b.left+networkSide*m[0], b.bottom+networkSide*m[1]
			if m[0] == m[2] && m[1] == m[3] {
				addDisc(dots, x, y, dotWidth/2)
			} else {
				addLine(lines, x, y, b.left+networkSide*m[2], b.bottom+networkSide*m[3])
			}
		}
		s.stroke(colour, lineWidth, *lines)
		s.fill(colour, *dots)
	}
}

func drawScene(s sheet, b box, scene *view.Scene, layer *view.Layer) {
	spacing := networkSide * scene.Spacing()
	lineWidth, dotWidth := min(max(0.12*spacing, 0.2), 1.2), min(max(0.42*spacing, 0.4), 5.5)
	vector := vectorPen(s, b)
	electrodes := func() {
		for _, e := range scene.Electrodes {
			vector(e.Marks, metal, 1.2*lineWidth+1.2*scene.Boldness(), 1.3*dotWidth+0.5+2.5*scene.Boldness())
		}
	}
	if len(scene.Nodes)+len(scene.Edges) > maxVectorMarks {
		r := newRaster(b)
		drawMarksOf(r.draw, scene, layer, lineWidth, dotWidth, func() {})
		s.image(b, r.Paletted)
		vector(scene.Path, pathColour(layer), 1.1, 0)
		electrodes()
		return
	}
	// Beneath the colours, the path and the electrodes show as outlines; coloured wires would hide the path.
	pathOnTop := scene.Wired && (layer == nil || layer.OnNodes)
	pathWidth := 1.1
	if !scene.Wired || layer != nil && layer.Traced {
		pathWidth = 2.2*lineWidth + 2
	}
	drawMarksOf(vector, scene, layer, lineWidth, dotWidth, func() {
		if !pathOnTop {
			vector(scene.Path, pathColour(layer), pathWidth, 0)
		}
		electrodes()
	})
	if pathOnTop {
		vector(scene.Path, pathColour(layer), pathWidth, 0)
	}
}

// drawMarksOf draws the plain marks, calls between, and draws the coloured marks.
func drawMarksOf(draw pen, scene *view.Scene, layer *view.Layer, lineWidth, dotWidth float64, between func()) {
	onNodes := layer == nil || layer.OnNodes
	marks := scene.Nodes
	if !onNodes {
		marks = scene.Edges
	}
	if scene.Wired && !onNodes {
		draw(scene.Nodes, faint, min(lineWidth, 0.7), dotWidth)
	} else if !scene.Wired && onNodes {
		draw(scene.Edges, faint, min(lineWidth, 0.5), dotWidth)
	}
	if between(); layer == nil {
		draw(marks, soft, lineWidth, dotWidth)
		return
	}
	codes := layer.Colouring.Codes(layer.Frames[len(layer.Frames)-1])
	widths := func(weight float64) (float64, float64) {
		return lineWidth * (0.8 + 1.4*weight), dotWidth * (0.6 + weight)
	}
	switch {
	case onNodes:
		widths = func(float64) (float64, float64) { return 1.3 * lineWidth, 1.3 * dotWidth }
	case layer.Traced:
		widths = func(weight float64) (float64, float64) {
			return lineWidth * (0.7 + 0.7*weight), dotWidth * (0.55 + 0.4*weight)
		}
		stretches, stretchCodes := scene.WireSegments(codes)
		marks, codes = append(stretches, marks...), append(stretchCodes, codes...)
	}
	drawColoured(draw, &layer.Colouring, marks, codes, widths)
	if !scene.Wired && !onNodes {
		draw(scene.Nodes, soft, lineWidth, 0.55*dotWidth)
		draw(scene.Arrowheads, soft, lineWidth, 0)
	}
}

// drawColoured draws the most prominent marks last. widths takes the square of their prominence.
func drawColoured(
	draw pen, colouring *view.Colouring, marks []view.Segment, codes []uint8, widths func(float64) (line, dot float64),
) {
	var groups [view.Missing + 1][]view.Segment
	var counts [view.Missing + 1]int
	for _, code := range codes {
		counts[code]++
	}
	room := make([]view.Segment, len(codes))
	for code, count := range counts {
		groups[code], room = room[:0], room[count:]
	}
	for i, code := range codes {
		groups[code] = append(groups[code], marks[i])
	}
	order := make([]uint8, len(groups))
	for i := range order {
		order[i] = uint8(view.Missing - i)
	}
	slices.SortStableFunc(order, func(a, b uint8) int {
		return cmp.Compare(colouring.Prominence(a), colouring.Prominence(b))
	})
	palette := append(view.Palette(colouring.Scale, view.Light), faint)
	for _, code := range order {
		line, dot := widths(colouring.Prominence(code) * colouring.Prominence(code))
		draw(groups[code], palette[code], line, dot)
	}
}

// labelElectrodes gives each label the first place beside its electrode that is free, or leaves it out.
func labelElectrodes(s sheet, b box, electrodes []view.Electrode) {
	var taken []box
	for _, e := range electrodes {
		x, y, half := b.left+networkSide*e.At[0], b.bottom+networkSide*e.At[1], textWidth(e.Name)/2+3
		centre := math.Min(math.Max(x, half+2), b.right+2*margin-half)
		for _, rise := range []float64{12, -12, 24, -24} {
			label := box{centre - half, y + rise - lineHeight/2.0, centre + half, y + rise + lineHeight/2.0}
			overlaps := func(o box) bool {
				return o.left < label.right && label.left < o.right && o.bottom < label.top && label.bottom < o.top
			}
			if label.bottom > 0 && label.top < b.top+margin && !slices.ContainsFunc(taken, overlaps) {
				taken = append(taken, label)
				s.stroke(ink, 0.5, line(x, y, centre, y+rise))
				s.fill(ink, rectangle(label))
				s.text(white, centre, y+rise, middle, e.Name)
				break
			}
		}
	}
}
