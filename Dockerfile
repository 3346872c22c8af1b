# One image for the gateway and every worker. docker-compose.yml gives each its command.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
# This builds the page and the extension too, and installs Node for them.
RUN pip wheel --no-deps --wheel-dir /wheel .

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -r /var/lib/apt/lists/*
# The text model runs on onnxruntime. `transformers` would add PyTorch, which brings gigabytes of CUDA with it.
ARG EXTRAS=room,voice
COPY --from=build /wheel /source/constraints.txt /wheel/
RUN pip install --no-cache-dir --constraint /wheel/constraints.txt "$(echo /wheel/*.whl)[${EXTRAS}]" \
    && useradd --create-home podmate \
    && install --directory --owner podmate /data /cache
USER podmate
WORKDIR /data
ENV PODMATE_DATA=/data PODMATE_CACHE=/cache HF_HOME=/cache/models PODMATE_READY_FILE=/tmp/ready
ENTRYPOINT ["podmate"]
