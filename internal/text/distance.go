package text

// EditDistance returns the fewest insertions, deletions, substitutions and swaps
// of neighbours that turn a into b (the optimal string alignment distance).
func EditDistance(a, b string) int {
	from, to := []rune(a), []rune(b)
	var rows [3][]int // the last three of the table
	for k := range rows {
		rows[k] = make([]int, len(to)+1)
	}
	for i := range len(from) + 1 {
		row, last, earlier := rows[i%3], rows[(i+2)%3], rows[(i+1)%3]
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case from[i-1] == to[j-1]:
				row[j] = last[j-1]
			default:
				row[j] = 1 + min(last[j], row[j-1], last[j-1])
				if i > 1 && j > 1 && from[i-1] == to[j-2] && from[i-2] == to[j-1] {
					row[j] = min(row[j], 1+earlier[j-2])
				}
			}
		}
	}
	return rows[len(from)%3][len(to)]
}
