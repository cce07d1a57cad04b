package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// refusal is the body of every 4xx and 5xx. It is a [huma.StatusError].
type refusal struct {
	Cause  problem.Error `json:"error"`
	status int
}

func (r *refusal) Error() string { return r.Cause.Message }

func (r *refusal) GetStatus() int { return r.status }

func (r *refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", bucket.JSON)
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r) // fails only if the client has gone
}

// refuse limits the message's length, because it may quote a whole request.
func refuse(status int, code problem.Code, format string, args ...any) *refusal {
	return &refusal{problem.Error{Code: code, Message: fmt.Sprintf("%.2000s", fmt.Sprintf(format, args...))}, status}
}

// Refuse answers a request with an error in its input, in the same form as the routes.
func Refuse(w http.ResponseWriter, cause *problem.Error) { refusalOf(cause).write(w) }

func refusalOf(cause *problem.Error) *refusal {
	return refuse(StatusOf(cause), cause.Code, "%s", cause.Message)
}

// StatusOf is the HTTP status that goes with an error.
func StatusOf(cause *problem.Error) int {
	switch cause.Code {
	case problem.BadRequest, problem.BadKey, problem.BadEncoding:
		return http.StatusBadRequest
	case problem.Unauthorized:
		return http.StatusUnauthorized
	case problem.Forbidden:
		return http.StatusForbidden
	case problem.NotFound, problem.NoReferences:
		return http.StatusNotFound
	case problem.AlreadyExists:
		return http.StatusConflict
	case problem.TooLarge:
		return http.StatusRequestEntityTooLarge
	case problem.Internal:
		return http.StatusInternalServerError
	case problem.DiskFull:
		return http.StatusInsufficientStorage
	}
	return http.StatusUnprocessableEntity
}

func internalError() *refusal {
	return refuse(http.StatusInternalServerError, problem.Internal, "the request failed on our side; try it again, and if it keeps failing see the API's log")
}

// explain turns a handler's error into what the client is told.
func (s *server) explain(ctx context.Context, operation string, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if cause := service.Explain(err); cause != nil {
		return refusalOf(cause)
	}
	if !errors.Is(ctx.Err(), context.Canceled) { // a client that hangs up is not the server's error
		s.Log.ErrorContext(ctx, "a request failed", "operation", operation, "cause", transient.Describe(err))
	}
	return internalError()
}

// convertHumaError gives huma's own refusals the same form as the API's. The usual
// way is to replace huma.NewError, but that is a global variable.
func convertHumaError(ctx huma.Context, _ string, body any) (any, error) {
	ctx.SetHeader("Content-Type", bucket.JSON) // huma encodes nothing but refusals
	model, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	if len(model.Errors) == 0 {
		return refuse(model.Status, problem.BadRequest, "%s", model.Detail), nil
	}
	const maxFaults = 3
	var faults []string
	for _, e := range model.Errors[:min(maxFaults, len(model.Errors))] {
		faults = append(faults, fmt.Sprintf("%.200s: %s", e.Location, e.Message))
	}
	if len(model.Errors) > maxFaults {
		faults = append(faults, "and more")
	}
	return refuseFaults(model.Status, faults...), nil
}

func refuseFaults(status int, faults ...string) *refusal {
	return refuse(status, problem.BadRequest, "%s; GET /v1/openapi.json describes the request", strings.Join(faults, "; "))
}
