package strip

import (
	"strings"
	"unicode/utf8"
)

// The marks that stand for a space.
const (
	sentencePieceSpace = "\u2581"
	byteLevelSpace     = "\u0120"
)

// joinSubwords puts words together again after a subword tokeniser.
func joinSubwords(s string) string {
	switch {
	case strings.Contains(s, sentencePieceSpace):
		return joinSentencePieces(s)
	case strings.HasSuffix(strings.TrimSpace(s), "</w>") && !strings.Contains(s, "<w"): // the first BPE marked the ends of words
		return strings.TrimSpace(strings.NewReplacer(" ", "", "</w>", " ").Replace(s))
	case strings.Contains(s, byteLevelSpace):
		return joinBytePieces(s)
	case !strings.Contains(s, "@@") && !strings.Contains(s, " ##"):
		return s
	}
	var out strings.Builder
	goesOn := true // whether the piece before this one ended inside a word
	for piece := range strings.SplitSeq(s, " ") {
		if rest, found := strings.CutPrefix(piece, "##"); found && out.Len() > 0 && rest != "" && rest[0] != '#' { // WordPiece
			piece = rest
		} else if !goesOn {
			out.WriteByte(' ')
		}
		start, found := strings.CutSuffix(piece, "@@") // BPE
		if goesOn = found && start != "" && !strings.HasSuffix(start, "@") && !strings.HasSuffix(start, "\n"); goesOn {
			piece = start
		}
		out.WriteString(piece)
	}
	return out.String()
}

// joinSentencePieces turns each mark into a space. If the text starts with one, as
// SentencePiece's output does, the spaces that it had only stood between pieces.
func joinSentencePieces(s string) string {
	if strings.Contains(s, strings.Repeat(sentencePieceSpace, 3)) { // a drawn line, as in a form
		return s
	}
	if strings.HasPrefix(strings.TrimSpace(s), sentencePieceSpace) || 4*strings.Count(s, " "+sentencePieceSpace) > strings.Count(s, " ") {
		s = strings.ReplaceAll(s, " ", "")
	}
	return strings.TrimSpace(strings.ReplaceAll(s, sentencePieceSpace, " "))
}

// joinBytePieces decodes GPT-2's byte-level BPE, which writes each byte as a printable
// character. Its mark for a space is also a capital letter of Maltese, so a text is
// decoded only if the mark starts many of its pieces.
func joinBytePieces(s string) string {
	if marks := strings.Count(s, " "+byteLevelSpace); marks < 2 || 3*marks < strings.Count(s, " ") {
		return s
	}
	var decoded []byte
	for _, r := range s {
		switch {
		case r == ' ':
		case r < 0x100:
			decoded = append(decoded, byte(r))
		case r <= 0x120: // the bytes up to the space
			decoded = append(decoded, byte(r-0x100))
		case r <= 0x142: // the bytes from 0x7f to 0xa0
			decoded = append(decoded, byte(r-0x121+0x7f))
		case r == 0x143:
			decoded = append(decoded, 0xad)
		default:
			return s
		}
	}
	if !utf8.Valid(decoded) {
		return s
	}
	return strings.TrimSpace(string(decoded))
}
