package api

import "context"

type benchmarkList struct {
	Benchmarks []benchmarkName `json:"benchmarks" doc:"Every folder of references, by task and then by name"`
}

type benchmarkName struct {
	Task      taskName `json:"task"`
	Benchmark string   `json:"benchmark"`
}

func (s *server) listBenchmarks(ctx context.Context, _ *struct{}) (*answer[benchmarkList], error) {
	all, err := s.Benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	list := benchmarkList{[]benchmarkName{}}
	for _, b := range all {
		list.Benchmarks = append(list.Benchmarks, benchmarkName{taskName(b.Task), b.Name})
	}
	return encode[benchmarkList](list)
}
