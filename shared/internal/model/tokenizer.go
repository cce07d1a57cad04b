package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/model/files"
	"github.com/tula-eval/tula/shared/metrics"
)

// vocabulary is one of the three ways to cut plain text into tokens.
type vocabulary interface {
	// encode appends the ids of s. It may stop once dst has more than limit.
	encode(dst []int32, s string, limit int) []int32
	// id looks up a special token.
	id(token string) (int32, bool)
}

// special is a token that stands for itself wherever it is written in a text.
type special struct {
	Text      string `json:"content"`
	TrimLeft  bool   `json:"lstrip"` // the white space before it is dropped
	TrimRight bool   `json:"rstrip"`
	id        int32
}

// tokenizer does what bert-score and transformers do around a vocabulary.
type tokenizer struct {
	vocabulary
	specials             []special
	first, last, unknown int32
	limit                int  // the most ids that a text may have, first and last included
	prefixSpace          bool // a text gets a space in front, so that its first word is like any other
}

// settings holds the fields of tokenizer_config.json that Tula uses.
type settings struct {
	Class        string             `json:"tokenizer_class"`
	MaxLength    float64            `json:"model_max_length"` // 1e30 stands for none
	Added        map[string]special `json:"added_tokens_decoder"`
	Lower        bool               `json:"do_lower_case"`
	StripAccents *bool              `json:"strip_accents"` // as Lower if nil
	SplitChinese bool               `json:"tokenize_chinese_chars"`
	Basic        bool               `json:"do_basic_tokenize"`
	NeverSplit   []string           `json:"never_split"`
}

func readTokenizer(dir string, c files.Config) (*tokenizer, error) {
	s := settings{Class: c.Tokenizer, MaxLength: 1e30, Lower: true, SplitChinese: true, Basic: true}
	var added map[string]int
	if err := cmp.Or(files.ReadJSON(dir, files.TokenizerConfig, &s), files.ReadJSON(dir, files.AddedTokens, &added)); err != nil {
		return nil, err
	}
	t := &tokenizer{
		limit:    int(min(s.MaxLength, float64(c.MaxTokens()))),
		specials: []special{{Text: "<s>"}, {Text: "</s>"}, {Text: "<unk>"}, {Text: "<pad>"}, {Text: "<mask>", TrimLeft: true}},
	}
	var class string
	var err error
	switch c.Type {
	case files.BERT:
		t.specials = []special{{Text: "[CLS]"}, {Text: "[SEP]"}, {Text: "[UNK]"}, {Text: "[PAD]"}, {Text: "[MASK]"}}
		class = "BertTokenizer"
		t.vocabulary, err = readWordPiece(dir, s, t.specials)
	case files.RoBERTa:
		class, t.prefixSpace = "RobertaTokenizer", true
		t.vocabulary, err = readBPE(dir)
	default:
		class = "XLMRobertaTokenizer"
		t.vocabulary, err = readUnigram(dir)
	}
	switch {
	case s.Class != "" && strings.TrimSuffix(s.Class, "Fast") != class:
		return nil, files.Unusable(dir, files.TokenizerConfig, "the tokeniser is %q, not %s", s.Class, class)
	case !s.Basic || len(s.NeverSplit) > 0 || t.limit <= 2:
		return nil, files.Unusable(dir, files.TokenizerConfig, "do_basic_tokenize, never_split or model_max_length has an unusual value")
	case err != nil:
		return nil, err
	}
	return t, t.findSpecials(dir, s, added)
}

// findSpecials gives the special tokens their ids. It refuses a tokeniser that
// was given other tokens, because ignoring them would change the score.
func (t *tokenizer) findSpecials(dir string, s settings, added map[string]int) error {
	for token := range added {
		if indexOf(t.specials, token) < 0 {
			return files.Unusable(dir, files.AddedTokens, "the tokeniser has added tokens")
		}
	}
	for _, token := range s.Added {
		i := indexOf(t.specials, token.Text)
		if i < 0 {
			return files.Unusable(dir, files.TokenizerConfig, "the tokeniser has added tokens")
		}
		t.specials[i] = token
	}
	for i, token := range t.specials {
		var ok bool
		if t.specials[i].id, ok = t.id(token.Text); !ok {
			return files.Unusable(dir, "", "the vocabulary lacks %s", token.Text)
		}
	}
	t.first, t.last, t.unknown = t.specials[0].id, t.specials[1].id, t.specials[2].id
	return nil
}

func indexOf(specials []special, token string) int {
	return slices.IndexFunc(specials, func(s special) bool { return s.Text == token })
}

// Tokenize gives the ids that bert-score's sent_encode gives.
func (t *tokenizer) Tokenize(s string) metrics.Tokens {
	if s = text.Trim(s); t.prefixSpace && s != "" {
		s = " " + s
	}
	ids := []int32{t.first}
	for s != "" && len(ids) < t.limit {
		before, token, after := t.cutSpecial(s)
		ids, s = t.encode(ids, before, t.limit), after
		if token != nil {
			ids = append(ids, token.id)
		}
	}
	tokens := metrics.Tokens{Cut: len(ids) >= t.limit}
	ids = append(ids[:min(len(ids), t.limit-1)], t.last)
	tokens.IDs = ids
	for _, id := range tokens.IDs {
		if id == t.unknown {
			tokens.Unknown++
		}
	}
	return tokens
}

// cutSpecial cuts s around its first special token, if it has one.
func (t *tokenizer) cutSpecial(s string) (before string, token *special, after string) {
	for at := range len(s) {
		if s[at] != t.specials[0].Text[0] { // they all open with the same bracket
			continue
		}
		for i := range t.specials {
			token = &t.specials[i]
			if !strings.HasPrefix(s[at:], token.Text) {
				continue
			}
			before, after = s[:at], s[at+len(token.Text):]
			if token.TrimLeft {
				before = strings.TrimRightFunc(before, text.IsSpace)
			}
			if token.TrimRight {
				after = strings.TrimLeftFunc(after, text.IsSpace)
			}
			return before, token, after
		}
	}
	return s, nil, ""
}
