# The BERTScore function. Build it from the repository's root:
#
#   docker build -f functions/bertscore/Dockerfile --platform linux/amd64 .
#
# Every stage runs on the target's architecture, linux/amd64 or linux/arm64.
# Nothing here needs BuildKit, which `sam build` does not use by default.

# Go must link against a glibc whose symbols the base has. Bookworm's do.
ARG GO_IMAGE=public.ecr.aws/docker/library/golang:1.26-bookworm
ARG NODE_IMAGE=public.ecr.aws/docker/library/node:22-bookworm-slim
ARG BASE_IMAGE=public.ecr.aws/lambda/provided:al2023
# Each entry is NAME or NAME:layer=N, and is baked in up to that layer.
ARG MODELS=FacebookAI/roberta-large,FacebookAI/xlm-roberta-base,google-bert/bert-base-multilingual-cased

FROM ${NODE_IMAGE} AS onnxruntime
WORKDIR /src
COPY LICENSE ./
COPY functions/bertscore/get-onnxruntime.sh functions/bertscore/
RUN sh functions/bertscore/get-onnxruntime.sh /out

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY shared shared
COPY functions/bertscore functions/bertscore
RUN CGO_ENABLED=1 go build -tags lambda.norpc -ldflags "-s -w" -o /out/ ./functions/bertscore ./shared/cmd/tula
ARG MODELS
ARG HF_ENDPOINT
RUN TULA_MODELS=/out/models /out/tula models fetch --cut "$MODELS"

FROM ${BASE_IMAGE} AS runtime
COPY --from=onnxruntime /out /opt/onnxruntime
COPY --from=build /out/models /opt/models
COPY LICENSE /opt/tula/
ENV TULA_ONNXRUNTIME=/opt/onnxruntime/libonnxruntime.so \
    TULA_MODELS=/opt/models \
    ORT_DISABLE_TELEMETRY=1
ARG RUN_AS=65534:65534
USER ${RUN_AS}

# Fail the build, not the first job, if the library or a model cannot run on
# this base and as this user.
FROM runtime AS checked
COPY --from=build /out/tula /out/bertscore /opt/tula/
ARG MODELS
RUN echo word >/tmp/word.txt && IFS=, && for model in $MODELS; do \
      /opt/tula/tula score --task translation --lang en --metric "bertscore:model=${model# }" \
        --ref /tmp/word.txt /tmp/word.txt || exit; \
    done

FROM runtime
COPY --from=checked /opt/tula/bertscore /var/task/bootstrap
ENTRYPOINT ["/var/task/bootstrap"]
