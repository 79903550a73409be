package grid

import (
	"fmt"
	"strings"
	"testing"
)

func TestATableOfWordsIsFound(t *testing.T) {
	const clean = "ring,mum,dad\n#a,NA,NA\nb,#a,NA\nc,#a,b\nd,,\n"
	usual := strings.Replace(clean, "mum,dad", "dam,sire", 1)
	for name, text := range map[string]string{
		"commas":          clean,
		"semicolons":      "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"tabs":            strings.ReplaceAll(clean, ",", "\t"),
		"spaces":          strings.NewReplacer(",,", " NA NA", ",", " ").Replace(clean),
		"a title":         "Our herd in 2020\n" + clean + "Source: the herd book,,\n",
		"a padded title":  "Our herd,,\n" + clean,
		"a row of groups": "who,parents,parents\n" + usual,
		"a numeric tag":   usual + "12,b,c\n",
	} {
		c, err := Parse(strings.NewReader(text), 0, Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if rings := c.Frame.Col("ring"); rings.Err != nil || c.Frame.Ncol() != 4 || !strings.HasPrefix(fmt.Sprint(rings.Records()), "[#a b c d") || rings.Len() > strings.Count(text, "12")+4 {
			t.Errorf("%s gave %v", name, c.Frame.Records())
		}
	}
}
