package text

// Unspaced reports whether the script is written without spaces between words.
func (s Script) Unspaced() bool { return s == han || s == kana || thai <= s && s <= tibetan }
