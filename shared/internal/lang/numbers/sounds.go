package numbers

import (
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// A word is looked up as a string of sounds, one byte each and all below
// soundCount. The Indic blocks of Unicode share one layout, so a sound is mostly
// the letter's place in its block. A vowel sign and its vowel letter are one sound,
// and a consonant's own vowel is written out, so that joining words is joining strings.
const (
	soundCount = 0x60

	nasal   = 0x02
	visarga = 0x03
	vowelA  = 0x05
	vowelI  = 0x07
	vowelU  = 0x09
	vowelE  = 0x0f
	vowelO  = 0x13
	soundY  = 0x2f
	virama  = 0x4d
	addak   = 0x4e // Gurmukhi's sign that doubles the next consonant
	silent  = 0xfe // a character that changes no number word, such as a nukta
	foreign = 0xff // a character that no number word has
)

// longestWord is the most sounds in a word that is looked up.
const longestWord = 128

func isConsonant(sound byte) bool { return 0x15 <= sound && sound <= 0x39 }

// indicSounds gives the sound of each place in an Indic block.
var indicSounds = func() (sounds [0x80]byte) {
	for place := range sounds {
		sounds[place] = foreign
		if 0x03 <= place && place <= 0x39 || place == virama {
			sounds[place] = byte(place)
		}
		if 0x3e <= place && place <= 0x43 {
			sounds[place] = byte(place - 0x38) // the signs for ā to ṛ
		}
		if 0x45 <= place && place <= 0x4c {
			sounds[place] = byte(place - 0x38) // the signs for e to au
		}
	}
	sounds[0x01], sounds[0x02], sounds[0x70] = nasal, nasal, nasal              // chandrabindu, anusvara, tippi
	sounds[0x3c], sounds[0x71], sounds[0x57] = silent, addak, 0x14              // nukta, addak, Malayalam's au
	copy(sounds[0x58:], []byte{0x15, 0x16, 0x17, 0x1c, 0x21, 0x22, 0x2b, 0x2f}) // letters with a nukta
	return sounds
}()

// chillus gives the consonant of each Malayalam letter from U+0D7A on.
const chillus = "\x23\x28\x30\x32\x33\x15"

// appendSounds appends the sounds of a word. It returns false if the word cannot
// be a number word. Two words have the same sounds only if they differ as norm=clean
// or spelling=fold allows, so those steps hide no number word.
func (s *style) appendSounds(sounds []byte, word string) ([]byte, bool) {
	open := false // whether the last sound is a consonant's own vowel, which a sign replaces
	for i := 0; i < len(word); {
		n := len(sounds)
		if n >= longestWord {
			return nil, false
		}
		r := text.IndicAt(word, i)
		if r&^0x7f != s.block || r == 0 {
			r, size := utf8.DecodeRuneInString(word[i:])
			switch sound := s.otherSound(r); sound {
			case foreign:
				return nil, false
			case silent:
			default:
				sounds = append(sounds, sound)
			}
			i += size
			continue
		}
		i += text.IndicSize
		place := r & 0x7f
		sound, isSign := indicSounds[place], 0x3e <= place && place <= 0x57
		if r == 'ऱ' || r == 'ఱ' { // the first has a nukta, and spelling=fold replaces the second
			sound--
		}
		switch {
		case sound == silent, sound == visarga && i == len(word) && s.block != tamilBlock:
			continue
		case r >= 0x0d7a:
			sounds = append(sounds, chillus[r-0x0d7a])
		case isSign && !open && n > 0 && composeVowel(&sounds[n-1], place):
		case sound == virama && (open || n > 0 && sounds[n-1] == vowelU): // also Malayalam's half u
			sounds = sounds[:n-1]
		case sound == foreign, isSign && !open:
			return nil, false
		case isSign:
			sounds[n-1] = sound
		case isConsonant(sound):
			// Tamil and Bengali tell such a nasal from the nasal sign.
			if n > 0 && s.block != tamilBlock && s.block != bengaliBlock && isNasal(sounds[n-1]) && isStop(sound) {
				sounds[n-1] = nasal
			}
			sounds = append(sounds, sound, vowelA)
		default:
			sounds = append(sounds, sound)
		}
		open = isConsonant(sound)
	}
	return sounds, true
}

// composeVowel joins a vowel sign that is typed in two parts, as NFC does. It
// returns false if the sign at that place of the block is no second part of vowel.
func composeVowel(vowel *byte, place rune) bool {
	switch isE := *vowel == vowelE || *vowel == vowelE-1; {
	case place == 0x55 && *vowel <= vowelO: // the length mark
		*vowel++
	case isE && (place == 0x3e || place == 0x42):
		*vowel += vowelO - vowelE
	case isE && place == 0x56:
		*vowel = vowelE + 1
	case isE && place == 0x57:
		*vowel = vowelO + 1
	default:
		return false
	}
	return true
}

func isNasal(sound byte) bool {
	return sound == 0x19 || sound == 0x1e || sound == 0x23 || sound == 0x28 || sound == 0x2e
}

func isStop(sound byte) bool { return 0x15 <= sound && sound <= 0x2d && !isNasal(sound) }

// otherSound gives the sounds of English and Urdu, which are simply their letters.
func (s *style) otherSound(r rune) byte {
	switch {
	case r == '-' || r == 0x200c || r == 0x200d:
		return silent
	case s.block == latinBlock && 'a' <= r|0x20 && r|0x20 <= 'z':
		return byte(r|0x20) - 'a' + 0x30
	case s.block != arabicBlock:
		return foreign
	case 0x064b <= r && r <= 0x0658 || r == 0x0670 || r == 0x0640: // short vowels, tatweel
		return silent
	}
	switch r {
	case 'ي', 'ى':
		r = 'ی'
	case 'ك':
		r = 'ک'
	case 'ه':
		r = 'ہ'
	}
	switch {
	case 0x0621 <= r && r <= 0x0648:
		return byte(r-0x0621) + 0x30
	case r >= 0x0679:
		for i, letter := range "ٹپچڈڑکگھہیےں" {
			if r == letter {
				return byte(i/2) + 0x0a // each takes two bytes
			}
		}
	}
	return foreign
}
