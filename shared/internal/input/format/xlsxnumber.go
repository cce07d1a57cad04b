package format

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// numberFormats shows numbers as a workbook's styles ask.
type numberFormats struct {
	from1904 bool
	// ids holds each style's number format, and codes what is known of each format.
	ids   []int
	codes map[int]string
	// excelize shows dates and other hard formats, in one cell of scratch. styles holds each format's style there.
	scratch *excelize.File
	styles  map[int]int
	shown   map[string]string
}

func newNumberFormats() numberFormats {
	return numberFormats{
		codes:  map[int]string{0: "General", 1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 49: "General"},
		styles: map[int]int{}, shown: map[string]string{},
	}
}

func (f *numberFormats) readStyle(x *xmlReader, e xml.StartElement) error {
	const longestCode = 255 // as in Excel
	switch parent := x.open[max(0, len(x.open)-2)].Local; {
	case e.Name.Local == "xf" && parent == "cellXfs":
		f.ids = append(f.ids, numberIn(e, "numFmtId"))
	case e.Name.Local == "numFmt" && parent == "numFmts" && utf8.RuneCountInString(attribute(e, "formatCode")) <= longestCode:
		f.codes[numberIn(e, "numFmtId")] = attribute(e, "formatCode")
	}
	return nil
}

// deferred starts a cell that holds the id of a hard format, a space and a number. Such a cell is
// slow to show, so that is left until its column is known to be used. No cell's own text has a NUL.
const deferred = "\x00="

// display returns the text that a cell with this number and style shows, or a deferred cell.
func (f *numberFormats) display(value string, style int) string {
	// A spreadsheet shows 15 digits, so 0.1+0.2 is 0.3.
	exact, _ := parseNumber(value)
	rounded := strconv.FormatFloat(exact, 'G', 15, 64)
	number, _ := parseNumber(rounded)
	id := 0
	if 0 <= style && style < len(f.ids) {
		id = f.ids[style]
	}
	if strings.EqualFold(f.codes[id], "General") {
		if text := strconv.FormatFloat(number, 'f', -1, 64); len(strings.Trim(text, "-")) <= 16 {
			return text
		}
		return rounded
	}
	if text, ok := withFixedDigits(number, f.codes[id]); ok {
		return text
	}
	return deferred + strconv.Itoa(id) + " " + rounded
}

// resolve replaces each deferred cell by what it shows or, if it is not used, by its bare number.
func (f *numberFormats) resolve(cells []string, isUsed bool, a *account) (err error) {
	for i := 0; i < len(cells) && err == nil; i++ {
		rest, ok := strings.CutPrefix(cells[i], deferred)
		if !ok {
			continue
		}
		id, number, _ := strings.Cut(rest, " ")
		if cells[i] = number; !isUsed {
			continue
		}
		if _, known := f.shown[rest]; !known {
			f.shown[rest], err = f.askLibrary(id, number, a)
		}
		cells[i] = f.shown[rest]
	}
	return err
}

// withFixedDigits shows a number in a format such as 000, 0.00 or 0.0%, which most workbooks use for all their numbers.
func withFixedDigits(number float64, code string) (text string, ok bool) {
	digits, isPercent := strings.CutSuffix(code, "%")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole == "" || strings.Trim(whole+fraction, "0") != "" || len(fraction) > 6 || number < 0 || number > 1e6 {
		return "", false
	}
	if isPercent {
		number *= 100
	}
	scale := math.Pow10(len(fraction))
	return fmt.Sprintf("%0*.*f%s", len(digits), len(fraction), math.Round(number*scale)/scale, code[len(digits):]), true
}

func (f *numberFormats) askLibrary(format, value string, a *account) (text string, err error) {
	defer func() {
		if recover() != nil { // excelize indexes by what it finds in a format's code.
			err = errBadCell
		}
	}()
	// One date takes excelize as long as 16 KiB of XML takes to read.
	const sheet, cell, numberCost, styleCost = "Sheet1", "A1", 16 << 10, 1 << 20
	id, _ := strconv.Atoi(format)
	number, _ := parseNumber(value)
	code := f.codes[id]
	if f.scratch == nil {
		f.scratch = excelize.NewFile()
		err = f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.from1904})
	}
	if _, known := f.styles[id]; !known && err == nil {
		wanted := &excelize.Style{NumFmt: id}
		if code != "" {
			wanted = &excelize.Style{CustomNumFmt: &code}
		}
		if err = a.charge(styleCost); err == nil {
			f.styles[id], err = f.scratch.NewStyle(wanted)
		}
	}
	if err = cmp.Or(err, a.charge(numberCost*max(1, len(code)/4))); err != nil {
		return "", err
	}
	if err = errors.Join(f.scratch.SetCellFloat(sheet, cell, number, -1, 64), f.scratch.SetCellStyle(sheet, cell, cell, f.styles[id])); err != nil {
		return "", err
	}
	return f.scratch.GetCellValue(sheet, cell)
}
