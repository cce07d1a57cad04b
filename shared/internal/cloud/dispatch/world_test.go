package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// world is S3, SQS and Lambda in memory, wired as template.yaml says, around the
// real handlers. One handler runs at a time and stops before each of its calls,
// so the seed alone decides the order of everything.
type world struct {
	t     testing.TB
	stack *stacktest.Stack
	rng   *rand.Rand
	chaos chaos
	// rushes makes every story begin with [story.rush].
	rushes bool
	// timed says that opens or max_per_day has been set at some time.
	timed bool

	env     map[string]string // overrides the template's variables
	measure pipeline.Measurer
	log     *slog.Logger
	ctx     context.Context

	now     time.Time // in whole seconds, as in S3
	objects map[string]object
	waiting []*delivery
	running []*invocation
	dead    []*delivery // in the dead-letter queue
	gaveUp  []string    // the bodies that reached the failure queue
	counts  map[string]int
	lastID  int

	// See watchResult.
	clock    int // counts the reads of results
	versions map[string]bool
	// histories is for watchTeams, and secrets for watchBlind.
	histories map[string]*history
	secrets   secrets
	// actor is the invocation whose call is being made, or nil while a user acts.
	actor *invocation
	// violations lists what went wrong for a moment, even if it was mended later.
	violations []string
}

// chaos holds the chance of each mishap. The zero value has none.
type chaos struct {
	fault, kill, duplicate, stall float64
	// throttle is the chance that Lambda has no room for a delivery.
	throttle float64
	// pageSize, if not 0, is the most keys on a page of a listing.
	pageSize int
	// ignoreConditions names a folder in which no write is conditional.
	ignoreConditions string
	// staleSettings is what S3 gives for benchmark.json, if it is not nil.
	staleSettings *object
	// loseAnswer has the next conditional write take effect, and answer 412.
	loseAnswer bool
}

// delivery is an asynchronous event for a function, or a message in a queue.
type delivery struct {
	function, queue string
	id, body        string
	// tries counts an event's runs, or a message's receives from all queues.
	tries int
	// depth counts the invocations that led to it, as Lambda's trace header does.
	depth int
	// sent is when it was first queued.
	sent time.Time
}

type invocation struct {
	*world
	function   *stacktest.Function
	deliveries []*delivery
	speed      float64
	killed     bool
	readAt     int
	depth      int
	rules      settings.Settings // as it last saw them
	resume     chan struct{}
	paused     chan bool // true once the handler has returned
	response   events.SQSEventResponse
	err        error
}

// opening is when every world starts.
var opening = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func newWorld(t testing.TB, stack *stacktest.Stack, seed uint64) *world {
	return &world{
		t: t, stack: stack, rng: rand.New(rand.NewPCG(seed, 0)), ctx: t.Context(),
		env: map[string]string{dispatch.EnvShardCharacters: "60"}, measure: measureByLetters,
		log: slog.New(slog.DiscardHandler), objects: map[string]object{}, counts: map[string]int{}, versions: map[string]bool{},
		now: opening, histories: map[string]*history{}, secrets: secrets{seen: map[string]bool{}, hidden: map[string]bool{}},
	}
}

func (w *world) chance(p float64) bool { return p > 0 && w.rng.Float64() < p }

// enqueue adds an event or a message. SQS keeps a message's receive count when it
// moves the message to a dead-letter queue, so it may pass straight through that one.
func (w *world) enqueue(d delivery) {
	q := w.stack.Queues[d.queue]
	if w.actor != nil {
		d.depth = w.actor.depth
	}
	if d.queue == "FailureQueue" && !strings.Contains(d.body, "EventAgeExceeded") {
		w.gaveUp = append(w.gaveUp, d.body)
	}
	switch {
	case q != nil && q.Function == "":
		w.dead = append(w.dead, &d)
	case q != nil && d.tries >= q.MaxReceives:
		w.enqueue(delivery{function: d.queue, queue: q.DeadLetters, body: d.body, tries: d.tries, depth: d.depth})
	default:
		w.wait(d)
		if w.chance(w.chaos.duplicate) {
			w.wait(d)
		}
	}
}

func (w *world) wait(d delivery) {
	w.lastID++
	d.id, d.sent = strconv.Itoa(w.lastID), w.now
	w.waiting = append(w.waiting, &d)
}

// throttle refuses a waiting delivery several times in a row. A message spends a
// receive each time. An event spends no try, but in the end Lambda gives it up.
func (w *world) throttle(i, times int) {
	d := w.waiting[i]
	w.counts["throttled"]++
	if d.queue == "" && times < longThrottle {
		return
	}
	w.waiting = slices.Delete(w.waiting, i, i+1)
	if d.queue == "" {
		w.enqueue(delivery{queue: w.stack.Functions[d.function].OnFailure, body: dispatch.ThrottledRecord([]byte(d.body))})
		return
	}
	d.tries = min(d.tries+times, w.stack.Queues[d.queue].MaxReceives)
	w.putBack(d)
}

// longThrottle is the most refusals in a row that the simulation makes.
const longThrottle = 6

// putBack returns a message to its queue, or moves it on if it has no receive left.
func (w *world) putBack(d *delivery) {
	if d.tries < w.stack.Queues[d.queue].MaxReceives {
		w.waiting = append(w.waiting, d)
		return
	}
	w.counts["out of receives in "+d.queue]++
	w.enqueue(*d)
}

func (w *world) changed(key string, deleted bool) {
	for _, e := range w.stack.Route(dispatch.Change{Bucket: stacktest.Bucket, Key: key, Deleted: deleted, At: w.now}) {
		w.enqueue(delivery{function: e.Function, queue: e.Queue, body: string(e.Payload)})
	}
}

// settle runs until nothing is left to do.
func (w *world) settle() {
	w.t.Helper()
	for steps := 0; w.step(); steps++ {
		if steps > 200_000 {
			w.t.Fatal("the functions keep triggering each other")
		}
	}
}

// step starts a handler or lets one make a call. It reports false if all is quiet.
func (w *world) step() bool {
	const startSpeed = 0.3
	total := 0.0
	for _, in := range w.running {
		total += in.speed
	}
	if len(w.waiting) > 0 {
		total += startSpeed
	}
	if total == 0 {
		return false
	}
	pick := w.rng.Float64() * total
	for _, in := range w.running {
		if pick -= in.speed; pick < 0 {
			in.advance()
			return true
		}
	}
	switch {
	case len(w.waiting) == 0:
	case w.chance(w.chaos.throttle):
		w.throttle(w.rng.IntN(len(w.waiting)), 1+w.rng.IntN(longThrottle))
	default:
		w.start(w.rng.IntN(len(w.waiting)))
	}
	return true
}

// longestChain is where Lambda stops a chain. It counts each function apart, and does not
// say which chain a batch continues. Counting all functions in the longest is the worst case.
const longestChain = 16

// start invokes the function of one waiting delivery, with more of its queue's.
func (w *world) start(i int) *invocation {
	first := w.waiting[i]
	w.waiting = slices.Delete(w.waiting, i, i+1)
	name, payload := first.function, json.RawMessage(first.body)
	in := &invocation{world: w, deliveries: []*delivery{first}, speed: 1, resume: make(chan struct{}), paused: make(chan bool)}
	if q := w.stack.Queues[first.queue]; q != nil {
		w.waiting = slices.DeleteFunc(w.waiting, func(d *delivery) bool {
			take := d.queue == q.Name && len(in.deliveries) < q.BatchSize
			if take {
				in.deliveries = append(in.deliveries, d)
			}
			return take
		})
		var batch []dispatch.Delivery
		for _, d := range in.deliveries {
			if q.Delay > 0 && !w.now.After(d.sent) { // the protocol needs a delay of only a second
				w.now = d.sent.Add(time.Second)
			}
			batch = append(batch, dispatch.Delivery{ID: d.id, Body: d.body, Count: d.tries + 1})
		}
		name, payload = q.Function, dispatch.Batch(q.ARN, batch...)
	}
	in.function = w.stack.Functions[name]
	for _, d := range in.deliveries {
		in.depth = max(in.depth, d.depth+1)
	}
	if w.counts["depth"] = max(w.counts["depth"], in.depth); in.depth > longestChain {
		w.violations, in.killed = append(w.violations, "Lambda stopped a chain of invocations as a loop"), true
	}
	w.counts[name]++
	w.running = append(w.running, in)
	handle := in.handler()
	go func() {
		<-in.resume
		in.response, in.err = handle(w.ctx, payload)
		in.paused <- true
	}()
	return in
}

func (in *invocation) handler() dispatch.Handler {
	getenv := func(name string) string {
		if value, ok := in.env[name]; ok {
			return value
		}
		return in.function.Getenv(name)
	}
	guard := stacktest.Guard{T: in.t, Function: in.function, S3: in, SQS: in}
	f := dispatch.New(getenv, guard, guard, in.log)
	f.Readers, f.Measure = 1, in.measure
	switch in.function.Name {
	case "KeeperFunction":
		return f.Keeper()
	case "BertScoreFunction":
		return f.Worker()
	}
	for _, name := range task.All() {
		if in.function.Getenv(dispatch.EnvRecheckQueue(name)) != "" {
			return f.Task(name)
		}
	}
	panic(fmt.Sprintf("%s has no handler", in.function.Name))
}

// stalled is the speed of a handler that the others are likely to overtake.
const stalled = 0.002

// advance lets the handler make one call, and reports whether it has more to make.
func (in *invocation) advance() bool {
	switch {
	case in.chance(in.chaos.kill):
		in.killed = true
	case in.chance(in.chaos.stall):
		in.speed = stalled
	case in.chance(0.3):
		in.speed = 1
	}
	in.actor = in
	in.resume <- struct{}{}
	done := <-in.paused
	if in.actor = nil; !done {
		return true
	}
	in.running = slices.DeleteFunc(in.running, func(other *invocation) bool { return other == in })
	for _, d := range in.deliveries {
		if in.killed || in.err != nil || slices.Contains(in.response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: d.id}) {
			in.retry(d)
		}
	}
	return false
}

func (in *invocation) retry(d *delivery) {
	d.tries++
	switch {
	case d.queue != "":
		in.putBack(d)
	case d.tries <= in.function.Retries:
		in.waiting = append(in.waiting, d)
	case in.killed:
		in.enqueue(delivery{queue: in.function.OnFailure, depth: in.depth, body: dispatch.FailureRecord([]byte(d.body), "Runtime.OutOfMemory", "signal: killed")})
	default:
		in.enqueue(delivery{queue: in.function.OnFailure, depth: in.depth, body: dispatch.FailureRecord([]byte(d.body), "errorString", in.err.Error())})
	}
}

// redrive sends the dead letters back to their queues, as the alarm asks.
func (w *world) redrive() {
	for _, d := range w.dead {
		w.wait(delivery{queue: d.function, body: d.body, depth: d.depth})
	}
	w.dead = nil
}
