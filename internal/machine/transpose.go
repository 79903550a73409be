package machine

// Points come as rows, and the frame holds them as lanes. With many coordinates,
// moving them can take longer than the arithmetic. So it is done for eight
// lanes at a time, which is a cache line, or else for four or one.
const lineLanes, halfLine = 8, 4

// write stores the points' coordinates in the first slots. Spare lanes repeat the
// last point, since stale values could be slow ones, such as subnormal numbers.
func (w *workspace) write(points [][]float64, inputs int) {
	point := func(lane int) []float64 { return points[min(lane, len(points)-1)][:inputs] }
	lane, lanes := 0, w.lanes
	for ; lane+lineLanes <= lanes; lane += lineLanes {
		interleave(w.frame[lane:], lanes, &[lineLanes][]float64{
			point(lane), point(lane + 1), point(lane + 2), point(lane + 3), point(lane + 4), point(lane + 5), point(lane + 6), point(lane + 7),
		})
	}
	for ; lane+halfLine <= lanes; lane += halfLine {
		a, b, c, d := point(lane), point(lane+1), point(lane+2), point(lane+3)
		for j := range inputs {
			half := (*[halfLine]float64)(w.frame[j*lanes+lane:])
			half[0], half[1], half[2], half[3] = a[j], b[j], c[j], d[j]
		}
	}
	for ; lane < lanes; lane++ {
		frame := w.frame[lane:]
		for j, v := range point(lane) {
			frame[j*lanes] = v
		}
	}
}

func interleave(frame []float64, stride int, rows *[lineLanes][]float64) {
	n := len(rows[0])
	a, b, c, d, e, f, g, h := rows[0], rows[1][:n], rows[2][:n], rows[3][:n], rows[4][:n], rows[5][:n], rows[6][:n], rows[7][:n]
	for j := range a {
		line := (*[lineLanes]float64)(frame[j*stride:])
		line[0], line[1], line[2], line[3] = a[j], b[j], c[j], d[j]
		line[4], line[5], line[6], line[7] = e[j], f[j], g[j], h[j]
	}
}

// read stores each lane of the slots in one of the rows.
func (w *workspace) read(rows [][]float64, slots []int) {
	lane, lanes := 0, w.lanes
	for ; lane+lineLanes <= len(rows); lane += lineLanes {
		separate((*[lineLanes][]float64)(rows[lane:]), w.frame[lane:], lanes, slots)
	}
	for n, frame := len(slots), w.frame; lane+halfLine <= len(rows); lane += halfLine {
		a, b, c, d := rows[lane][:n], rows[lane+1][:n], rows[lane+2][:n], rows[lane+3][:n]
		for j, slot := range slots {
			half := (*[halfLine]float64)(frame[slot*lanes+lane:])
			a[j], b[j], c[j], d[j] = half[0], half[1], half[2], half[3]
		}
	}
	for ; lane < len(rows); lane++ {
		frame, row := w.frame[lane:], rows[lane][:len(slots)]
		for j, slot := range slots {
			row[j] = frame[slot*lanes]
		}
	}
}

func separate[T int | int32](rows *[lineLanes][]float64, frame []float64, stride int, slots []T) {
	n := len(slots)
	a, b, c, d, e, f, g, h := rows[0][:n], rows[1][:n], rows[2][:n], rows[3][:n], rows[4][:n], rows[5][:n], rows[6][:n], rows[7][:n]
	for j, slot := range slots {
		line := (*[lineLanes]float64)(frame[int(slot)*stride:])
		a[j], b[j], c[j], d[j] = line[0], line[1], line[2], line[3]
		e[j], f[j], g[j], h[j] = line[4], line[5], line[6], line[7]
	}
}
