package problem

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestEachReaderGetsItsOwnWording(t *testing.T) {
	id := Phrase(" (id %s)", Quote("swordfish", Secret)).Or("")
	inner := Errorf(BadFormat, "row %d%s has %s, not one of %s", 4, id, Quote("mine", Own), List([]string{"a", "b"}, Secret))
	err := fmt.Errorf("reading: %w", At(Name("swordfish.txt", Secret), inner))

	if want := `reading: (hidden): row 4 has "mine", not one of (hidden)`; err.Error() != want {
		t.Errorf("a submitter reads %s", err)
	}
	if want := `reading: swordfish.txt: row 4 (id "swordfish") has "mine", not one of "a", "b"`; Explain(err) != want {
		t.Errorf("a maintainer reads %s", Explain(err))
	}
	if got := Warnf(Truncated, "%v; %s", err, Warning(*inner)).For(Maintainer).Message; strings.Contains(got, hidden) {
		t.Errorf("a message inside another lost its text: %s", got)
	}
}

func TestAMessageIsSecretUntilAskedFor(t *testing.T) {
	err := Errorf(BadFormat, "%s", Quote("swordfish", Secret))
	data, _ := json.Marshal(err)
	for _, shown := range []string{string(data), err.Message, err.Error(), fmt.Sprint(Quote("swordfish", Secret)), err.For(Submitter).For(Maintainer).Message} {
		if strings.Contains(shown, "swordfish") {
			t.Errorf("%s shows the secret", shown)
		}
	}
	var kept Kept
	data, _ = json.Marshal(Kept(*err))
	if json.Unmarshal(data, &kept) != nil || Error(kept) != *err {
		t.Errorf("%s came back as %+v", data, kept)
	}
}

func TestQuoteIsShortAndSafe(t *testing.T) {
	if got, want := Quote("\x1b"+strings.Repeat("क", 80), Own).String(), `"\x1b`+strings.Repeat("क", 79)+`"…`; got != want {
		t.Errorf("got %s", got)
	}
	if got := List(make([]string, 23), Own).String(); !strings.HasSuffix(got, `"", 3 more`) {
		t.Errorf("got %s", got)
	}
}
