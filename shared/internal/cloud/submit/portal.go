package submit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Portal is a [Destination] that needs only a team's token.
type Portal struct {
	url, token string
	// Team is the team that the token belongs to.
	Team   string
	client *http.Client
}

// OpenPortal asks the portal at an address whose token this is.
func OpenPortal(ctx context.Context, address, token string) (*Portal, error) {
	// No redirect is followed, so the token goes to no other place.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	p := &Portal{url: strings.TrimSuffix(address, "/"), token: token, client: &http.Client{CheckRedirect: stay}}
	body, err := p.call(ctx, http.MethodGet, "/v1/team", nil)
	if cause := problem.As(err); err != nil && (cause == nil || cause.Code != problem.NotFound) {
		return nil, err
	}
	var answer struct{ Team string }
	if json.Unmarshal(body, &answer) != nil || answer.Team == "" {
		return nil, fmt.Errorf("%s does not answer as Tula's portal does; check the address", p.url)
	}
	p.Team = answer.Team
	return p, nil
}

// CheckAddress refuses an address that is not a portal's, or over which the token would travel in the clear.
func CheckAddress(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || strings.TrimSuffix(u.RequestURI(), "/") != "" || u.Fragment != "" {
		return errors.New("give the portal's address with nothing after the host, as in https://task.example.org")
	}
	isLocal := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme != "https" && (u.Scheme != "http" || !isLocal) {
		return errors.New("the portal's address must start with https://, or the token could be read on its way")
	}
	return nil
}

func (p *Portal) path(b bucket.Benchmark) string {
	return "/v1/teams/" + service.Escape(p.Team) + "/benchmarks/" + b.Task + "/" + service.Escape(b.Name)
}

func (p *Portal) place(file bucket.Submission) string { return p.url + " as " + file.System() }

func (p *Portal) published(ctx context.Context, b bucket.Benchmark) (*contest.Rules, *eval.Leaderboard, error) {
	body, err := p.call(ctx, http.MethodGet, p.path(b)+"/rules", nil)
	if err != nil {
		return nil, nil, err
	}
	rules, err := contest.ParseRules(body)
	if err == nil {
		body, err = p.call(ctx, http.MethodGet, p.path(b)+"/leaderboard", nil)
	}
	if err != nil {
		return nil, nil, err
	}
	board, err := eval.ParseLeaderboard(body)
	return rules, board, err
}

func (p *Portal) upload(ctx context.Context, file bucket.Submission, data []byte) (taken bool, err error) {
	path := p.path(file.Benchmark) + "/predictions/" + service.Escape(file.File)
	if len(data) <= service.PieceBytes {
		_, err = p.call(ctx, http.MethodPut, path+"?check=false", data) // [Client.Check] has read it
	} else if link, refused := p.call(ctx, http.MethodPost, path+"/upload", nil); refused != nil {
		err = refused
	} else {
		_, err = p.follow(ctx, link, data)
	}
	if cause := problem.As(err); cause != nil && cause.Code == problem.AlreadyExists {
		return true, nil
	}
	return false, err
}

func (p *Portal) result(ctx context.Context, file bucket.Submission) (*eval.Result, error) {
	body, err := p.call(ctx, http.MethodGet, p.path(file.Benchmark)+"/results/"+service.Escape(file.File), nil)
	if err != nil {
		return nil, err
	}
	var state struct{ Status eval.Status }
	if json.Unmarshal(body, &state) == nil && state.Status == eval.Waiting {
		return nil, contest.ErrWaiting
	}
	return eval.ParseResult(body)
}

func (p *Portal) markPrimary(ctx context.Context, file bucket.Submission) error {
	body, err := json.Marshal(map[string]string{"file": file.File})
	if err == nil {
		_, err = p.call(ctx, http.MethodPut, p.path(file.Benchmark)+"/primary", body)
	}
	return err
}

// call makes a request with the token, and returns the body of a success.
func (p *Portal) call(ctx context.Context, method, path string, data []byte) ([]byte, error) {
	headers := map[string]string{"Authorization": "Bearer " + p.token}
	if !strings.HasSuffix(path, "/primary") { // whose body is JSON, which needs no type
		headers["Content-Type"] = bucket.Binary
	}
	status, body, err := p.send(ctx, method, p.url+path, headers, data)
	var refusal struct{ Error *problem.Error }
	switch {
	case err != nil || status < http.StatusMultipleChoices:
		return body, err
	case status == http.StatusSeeOther:
		return p.follow(ctx, body, nil)
	case status == http.StatusUnauthorized:
		return nil, problem.Errorf(problem.Unauthorized, "no team has the token in TULA_TOKEN; copy all of it, or ask the organiser for a new one")
	case json.Unmarshal(body, &refusal) != nil || refusal.Error == nil:
		return nil, fmt.Errorf("got the status %d from %s", status, p.url)
	case refusal.Error.Code == problem.Internal: // which is worth another try
		return nil, fmt.Errorf("got an error from %s: %s", p.url, refusal.Error.Message)
	}
	return nil, refusal.Error
}

// follow uploads or downloads by a presigned URL, which takes no token.
func (p *Portal) follow(ctx context.Context, answer, data []byte) ([]byte, error) {
	link := struct {
		Method, URL string
		Headers     map[string]string
	}{Method: http.MethodGet}
	if err := json.Unmarshal(answer, &link); err != nil {
		return nil, fmt.Errorf("cannot read the link that %s gave: %w", p.url, err)
	}
	status, body, err := p.send(ctx, link.Method, link.URL, link.Headers, data)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("got the status %d for the transfer of a large file", status)
	}
	return body, err
}

func (p *Portal) send(ctx context.Context, method, address string, headers map[string]string, data []byte) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
	if err != nil {
		return 0, nil, err
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := p.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // whose text would show a presigned URL
		return 0, nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, failed.Err)
	} else if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxBytes))
	return response.StatusCode, body, err
}
