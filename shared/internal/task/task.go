// Package task names the four kinds of model that Tula scores. A task's name is
// a folder in the bucket, a value of --task and a part of the API's routes.
package task

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// The tasks.
const (
	ASR             = "asr"
	OCR             = "ocr"
	Translation     = "translation"
	Transliteration = "transliteration"
)

// All lists the tasks in name order.
func All() []string { return []string{ASR, OCR, Translation, Transliteration} }

// Check refuses a name that is not a task.
func Check(name string) error {
	if slices.Contains(All(), name) {
		return nil
	}
	return problem.Errorf(problem.BadSettings, "%q is not a task; use one of %s", name, strings.Join(All(), ", "))
}
