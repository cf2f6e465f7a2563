FROM python:3.15-slim AS build
RUN python -m venv /opt/texsense
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/texsense/bin/pip install --constraint constraints.txt .

FROM python:3.15-slim
RUN useradd --uid 10001 --create-home texsense \
    && install --directory --owner texsense --group texsense --mode 700 /data
COPY --from=build /opt/texsense /opt/texsense
ENV PATH=/opt/texsense/bin:$PATH \
    TEXSENSE_DATA_DIR=/data \
    TEXSENSE_LOG_LEVEL=info \
    HF_HOME=/data/huggingface
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
# Without the sign-in link, since what a container prints is kept as its log.
CMD ["texsense", "serve", "--host", "0.0.0.0", "--no-link"]
