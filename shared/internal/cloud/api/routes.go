package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/ulca"
)

// route holds what the OpenAPI document needs and the handler's types do not say.
type route struct {
	id      string
	key     string // the method and the path, which template.yaml must list too
	summary string
	status  int  // of a success; 0 means 200
	waits   bool // it answers 202 until an upload is scored
	links   bool // it answers 303 in place of a large body
	table   bool // it answers in CSV if asked to
	// rawJSON describes a JSON body that the handler parses for itself.
	rawJSON reflect.Type
}

func (s *server) addRoutes() {
	const b = " /v1/benchmarks/{task}/{benchmark}"
	add(s, s.score, route{id: "score", key: "POST /v1/score", summary: "Score predictions against the references in the request", rawJSON: reflect.TypeFor[scoreRequest]()})
	add(s, s.scoreBenchmark, route{id: "scoreBenchmark", key: "POST" + b + "/score", summary: "Score predictions against the stored references, and store nothing", rawJSON: reflect.TypeFor[benchmarkRequest]()})
	add(s, s.scoreULCA, route{id: "scoreULCA", key: "POST /v1/ulca", summary: "Answer a message meant for ULCA's metrics service", rawJSON: reflect.TypeFor[ulca.Message]()})

	add(s, s.listMetrics, route{id: "listMetrics", key: "GET /v1/metrics", summary: "List the metrics, their options and the recipes"})
	add(s, s.listBenchmarks, route{id: "listBenchmarks", key: "GET /v1/benchmarks", summary: "List the benchmarks"})
	add(s, s.getOpenAPI, route{id: "getOpenAPI", key: "GET /v1/openapi.json", summary: "Get this document"})

	add(s, putOf(fileUpload.reference, s.putReferences), route{id: "putReferences", key: "PUT" + b + "/references/{file}", summary: "Store references, sources or settings", status: http.StatusCreated})
	add(s, putOf(partUpload.reference, s.putReferences), route{id: "putPartReferences", key: "PUT" + b + "/references/{part}/{file}", summary: "Store one part's references, sources or settings", status: http.StatusCreated})
	add(s, putOf(fileUpload.submission, s.putPredictions), route{id: "putPredictions", key: "PUT" + b + "/predictions/{file}", summary: "Store a system's predictions, which starts their scoring", status: http.StatusAccepted})
	add(s, of(FilePath.reference, s.presignReferences), route{id: "uploadReferences", key: "POST" + b + "/references/{file}/upload", summary: "Get a URL to PUT a large file of references to"})
	add(s, of(PartFilePath.reference, s.presignReferences), route{id: "uploadPartReferences", key: "POST" + b + "/references/{part}/{file}/upload", summary: "Get a URL to PUT a large file of one part's references to"})
	add(s, of(FilePath.submission, s.presignPredictions), route{id: "uploadPredictions", key: "POST" + b + "/predictions/{file}/upload", summary: "Get a URL to PUT a large file of predictions to"})

	add(s, of(FilePath.submission, s.getResult), route{id: "getResult", key: "GET" + b + "/results/{file}", summary: "Get the result of the current upload", waits: true, links: true})
	add(s, of(TeamFilePath.submission, s.getResult), route{id: "getResultOfTeam", key: "GET" + b + "/results/{team}/{file}", summary: "Get the result of any team's file", waits: true, links: true})
	add(s, of(FilePath.submission, s.getReport), route{id: "getReport", key: "GET" + b + "/reports/{file}", summary: "Get the report, which quotes the references", waits: true, links: true})
	add(s, of(TeamFilePath.submission, s.getReport), route{id: "getReportOfTeam", key: "GET" + b + "/reports/{team}/{file}", summary: "Get the report on any team's file", waits: true, links: true})
	add(s, s.leaderboardFor(problem.Submitter), route{id: "getLeaderboard", key: "GET" + b + "/leaderboard", summary: "Get the leaderboard", waits: true, links: true, table: true})
	add(s, s.compare, route{id: "compare", key: "GET" + b + "/compare", summary: "Test systems against a baseline", waits: true})
	add(s, s.getDiff, route{id: "getDiff", key: "GET" + b + "/compare/diff", summary: "Get a page that shows where each of two systems is better, and quotes the references", waits: true})

	add(s, s.leaderboardFor(problem.Maintainer), route{id: "getScores", key: "GET" + b + "/scores", summary: "Get the leaderboard with the scores that a blind test hides", waits: true, links: true, table: true})
	add(s, of(FilePath.submission, s.getScores), route{id: "getScoresOfFile", key: "GET" + b + "/scores/{file}", summary: "Get the whole result, which may quote the references", waits: true, links: true})
	add(s, of(TeamFilePath.submission, s.getScores), route{id: "getScoresOfTeam", key: "GET" + b + "/scores/{team}/{file}", summary: "Get the whole result of any team's file", waits: true, links: true})

	const gone = http.StatusNoContent
	add(s, s.deleteBenchmark, route{id: "deleteBenchmark", key: "DELETE" + b, summary: "Delete a benchmark's references and all its predictions", status: gone})
	add(s, of(FilePath.reference, s.deleteReferences), route{id: "deleteReferences", key: "DELETE" + b + "/references/{file}", summary: "Delete a file of references, sources or settings", status: gone})
	add(s, of(PartFilePath.reference, s.deleteReferences), route{id: "deletePartReferences", key: "DELETE" + b + "/references/{part}/{file}", summary: "Delete a file of one part", status: gone})
	add(s, of(FilePath.submission, s.deletePredictions), route{id: "deletePredictions", key: "DELETE" + b + "/predictions/{file}", summary: "Delete a system's file, or its folder under outputs/", status: gone})
	add(s, of(TeamFilePath.submission, s.deletePredictions), route{id: "deletePredictionsOfTeam", key: "DELETE" + b + "/predictions/{team}/{file}", summary: "Delete any team's file, which gives its slot back", status: gone})

	s.addTeamRoutes(s.iamTeam)
}

// handler answers one route. huma fills in the In from the request.
type handler[In, Out any] = func(context.Context, *In) (*answer[Out], error)

// of makes a handler from two steps: find the file that a path names, and act on it.
func of[In, File, Out any](find func(In) (File, error), act func(context.Context, File) (*answer[Out], error)) handler[In, Out] {
	return func(ctx context.Context, in *In) (*answer[Out], error) {
		file, err := find(*in)
		if err != nil {
			return nil, err
		}
		return act(ctx, file)
	}
}

// putOf is [of] for a request whose body is the file.
func putOf[In interface{ content() []byte }, File any](find func(In) (File, error), put func(context.Context, File, []byte) (*answer[receipt], error)) handler[In, receipt] {
	return func(ctx context.Context, in *In) (*answer[receipt], error) {
		file, err := find(*in)
		if err != nil {
			return nil, err
		}
		return put(ctx, file, (*in).content())
	}
}

// add registers a handler, and describes it by its types.
func add[In, Out any](s *server, handle handler[In, Out], r route) {
	method, path, _ := strings.Cut(r.key, " ")
	r.status = cmp.Or(r.status, http.StatusOK)
	operation := huma.Operation{
		OperationID: r.id, Method: method, Path: path, Summary: r.summary, DefaultStatus: r.status,
		Responses:    r.responses(s.api.OpenAPI().Components.Schemas, reflect.TypeFor[Out]()),
		MaxBodyBytes: maxBody, SkipValidateBody: r.rawJSON != nil,
	}
	huma.Register(s.api, operation, func(ctx context.Context, in *In) (*answer[Out], error) {
		out, err := handle(ctx, in)
		if err == nil && len(out.Body) > maxBody {
			err = problem.Errorf(problem.TooLarge, "the answer would be over %d MiB; ask for fewer metrics or systems, or read the files from the bucket", maxBody>>20)
		}
		if err != nil {
			return nil, s.explain(ctx, r.id, err)
		}
		return out, nil
	})
	if document := s.api.OpenAPI(); r.rawJSON != nil {
		item := document.Paths[path]
		cmp.Or(item.Post, item.Put).RequestBody.Content[bucket.JSON].Schema = document.Components.Schemas.Schema(r.rawJSON, true, "")
	}
}

func (r route) responses(schemas huma.Registry, success reflect.Type) map[string]*huma.Response {
	schema := func(t reflect.Type) *huma.Schema { return schemas.Schema(t, true, "") }
	body := func(mediaType, description string, s *huma.Schema) *huma.Response {
		return &huma.Response{Description: description, Content: map[string]*huma.MediaType{mediaType: {Schema: s}}}
	}
	refused, notYet := schema(reflect.TypeFor[refusal]()), schema(reflect.TypeFor[waiting]())
	mediaType := "text/html"
	if success != reflect.TypeFor[page]() {
		mediaType, notYet = bucket.JSON, &huma.Schema{AnyOf: []*huma.Schema{notYet, schema(success)}}
	}
	all := map[string]*huma.Response{
		strconv.Itoa(r.status): body(mediaType, http.StatusText(r.status), schema(success)),
		"507":                  body(bucket.JSON, "The disk of `tula serve` is full", refused),
		"4XX":                  body(bucket.JSON, "The request was refused; the message says what to change", refused),
		"500":                  body(bucket.JSON, "A transient error; try again", refused),
	}
	if r.status == http.StatusNoContent {
		all["204"].Content = nil
	}
	if r.table {
		all["200"].Content["text/csv"] = &huma.MediaType{Schema: schema(reflect.TypeFor[string]())}
	}
	if r.status == http.StatusAccepted {
		all["202"].Headers = map[string]*huma.Param{"Location": header("The path of the result")}
	}
	if r.waits {
		all["202"] = body(bucket.JSON, "Scoring has not finished; ask again", notYet)
		all["202"].Headers = map[string]*huma.Param{"Retry-After": header("Seconds to wait")}
	}
	if r.links {
		all["303"] = body(bucket.JSON, "The body is too large for a response", schema(reflect.TypeFor[downloadLink]()))
		all["303"].Headers = map[string]*huma.Param{"Location": header("A presigned URL to GET it from")}
	}
	return all
}
