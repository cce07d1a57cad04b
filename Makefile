# Building and testing need only Go and make. docs/architecture.md lists what the
# other targets need.

# The zip functions' processor: arm64 or x86_64.
ARCH ?= arm64
# With off, the stack has no function for BERTScore and COMET, and deploying needs no Docker.
BERTSCORE ?= on
STACK ?= tula
# More of template.yaml's parameters, as NAME=VALUE NAME=VALUE.
PARAMETERS ?=
TESTFLAGS ?=
# More flags for the tula serve of make sam-local, such as --s3 :9100.
SERVEFLAGS ?=

# Linters and emulators are installed here, because sam build copies the source tree.
TULA_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tula/tools
export ARCH TULA_TOOLS
export PATH := $(TULA_TOOLS)/bin:$(PATH)
export SAM_CLI_TELEMETRY := 0

$(if $(filter arm64 x86_64,$(ARCH)),,$(error ARCH is "$(ARCH)"; use arm64 or x86_64))
$(if $(filter on off,$(BERTSCORE)),,$(error BERTSCORE is "$(BERTSCORE)"; use on or off))
TEMPLATE := $(if $(filter off,$(BERTSCORE)),.template-without-bertscore.yaml,template.yaml)

# For a parameter that is left out, sam build takes the default and sam deploy the
# stack's previous value. So each one that shapes the image is always given to both:
# from PARAMETERS if it is there, and otherwise with the template's default.
IMAGE_PARAMETERS := $(if $(filter on,$(BERTSCORE)),BertScoreArchitecture BertScoreModels BertScoreImageUser)
template_default = $(shell sed -n '/^  $(1):$$/,/Default:/s/^ *Default: //p' template.yaml)
IMAGE_DEFAULTS = $(foreach name,$(IMAGE_PARAMETERS),$(if $(filter $(name)=%,$(PARAMETERS)),,$(name)=$(call template_default,$(name))))
OVERRIDES = --parameter-overrides $(strip Architecture=$(ARCH) $(if $(BUCKET),BucketName=$(BUCKET)) $(IMAGE_DEFAULTS)) $(PARAMETERS)

.PHONY: build install dist demo test python bench lint onnxruntime models integration sam-build sam-check deploy sam-build-local sam-local invoke

build:
	go build -o bin/tula ./shared/cmd/tula

install:
	go install ./shared/cmd/tula

dist:
	.ci/dist

demo:
	@go run ./shared/internal/cloud/demo testdata/samples

# Without -v, go test is silent about a skip. The second line tries each model once.
test:
	go test $(TESTFLAGS) ./...
	@go test -v -run 'TestParity/(sample-hi|roberta-base)$$' ./shared/internal/model | sed -n '/skipped the tests/{s/^[^ ]* *[^ ]* //p;q;}'

python:
	.ci/python

bench:
	go test -run '^$$' -bench . ./...

lint:
	.ci/tools lint
	go vet -tags integration ./...
	CGO_ENABLED=0 go vet ./...
	golangci-lint run --allow-serial-runners
	ruff check .
	ruff format --check .
	mypy --config-file .mypy.ini $$(git ls-files '*.py' ':!shared/python/tests')
	cfn-lint template.yaml

onnxruntime:
	functions/bertscore/get-onnxruntime.sh

# The models that the tests of the neural metrics use.
models: build
	bin/tula models fetch bert-base-multilingual-cased,roberta-base,xlm-roberta-base

integration: onnxruntime build
	.ci/tools integration
	.ci/tools sam
	bin/tula models fetch bert-base-multilingual-cased
	go test -tags integration -count 1 -timeout 20m -v ./shared/internal/cloud/integration

.template-without-bertscore.yaml: template.yaml
	sed '/^ *# bertscore:begin$$/,/^ *# bertscore:end$$/d' $< > $@

# Docker's legacy builder cannot build an x86_64 image on Apple silicon.
sam-build: $(TEMPLATE)
	sam build --template-file $(TEMPLATE) $(if $(filter on,$(BERTSCORE)),--use-buildkit) $(OVERRIDES)

sam-check: .template-without-bertscore.yaml
	.ci/tools sam
	.ci/sam-check

deploy:
	$(if $(BUCKET),,$(error name the bucket to create: make deploy BUCKET=my-tula-bucket))
	$(MAKE) sam-build
	sam deploy --stack-name $(STACK) --resolve-s3 $(if $(filter on,$(BERTSCORE)),--resolve-image-repos) \
		--capabilities CAPABILITY_IAM --no-fail-on-empty-changeset $(OVERRIDES)
	go run ./shared/cmd/tula check --bucket $(BUCKET)

# sam local runs the functions on this machine's processor.
sam-build-local:
	$(MAKE) sam-build ARCH=$(if $(filter arm64 aarch64,$(shell uname -m)),arm64,x86_64) \
		PARAMETERS='BertScoreImageUser=root BertScoreModels=google-bert/bert-base-multilingual-cased'

sam-local: sam-build-local build
	bin/tula serve --sam --dir .aws-sam/bucket --load testdata/samples $(SERVEFLAGS)

invoke: sam-build-local
	go test -tags integration -count 1 -v -run TestSampleEvents ./shared/internal/cloud/integration -sam -bertscore=$(if $(filter on,$(BERTSCORE)),true,false)

# sam build calls build-AsrFunction and so on, and sets ARTIFACTS_DIR.
build-%Function:
	CGO_ENABLED=0 GOOS=linux GOARCH=$(subst x86_64,amd64,$(ARCH)) go build -trimpath -buildvcs=false -tags lambda.norpc -ldflags '-s -w' \
		-o "$(ARTIFACTS_DIR)/bootstrap" ./functions/$(shell echo $* | tr A-Z a-z)
