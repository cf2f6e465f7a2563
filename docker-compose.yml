# docs/deployment.md explains this file. Both secrets come from .env, and have no default.
name: texsense

x-environment: &environment
  TEXSENSE_DATABASE_URL: postgresql://texsense@postgres/texsense
  # Apart from the URL, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  # A variable with no value here is taken from .env, if it is there.
  TEXSENSE_STORAGE_URL:
  TEXSENSE_S3_ENDPOINT:
  TEXSENSE_S3_REGION:
  TEXSENSE_S3_ACCESS_KEY:
  TEXSENSE_S3_SECRET_KEY:
  TEXSENSE_S3_AWS_CREDENTIALS:
  TEXSENSE_FLOAT32:
  TEXSENSE_ESTIMATE_FEATURES:
  TEXSENSE_MODEL_MEMORY_MB:
  TEXSENSE_LOG_LEVEL: ${TEXSENSE_LOG_LEVEL:-info}

x-logging: &logging
  driver: local # rotates, so that logs can't fill the disk

x-texsense: &texsense
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  volumes: ["files:/data"]
  depends_on:
    postgres:
      condition: service_healthy

x-worker: &worker
  <<: *texsense
  command: [texsense, worker, --alive-file, /tmp/alive]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, time; raise SystemExit(time.time() - os.path.getmtime('/tmp/alive') > 30)
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    logging: *logging
    environment:
      POSTGRES_USER: texsense
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=texsense]
      interval: 5s
      start_period: 60s

  api:
    <<: *texsense
    ports: ["127.0.0.1:${TEXSENSE_PORT:-8000}:8000"]
    environment:
      <<: *environment
      TEXSENSE_TOKEN: ${TEXSENSE_TOKEN:?Set TEXSENSE_TOKEN in .env}
      TEXSENSE_PUBLIC_SEARCH:
      TEXSENSE_PUBLIC_DOWNLOADS:
      TEXSENSE_PUBLIC_CLASSIFY:
      TEXSENSE_MAX_UPLOAD_MB:
      TEXSENSE_REQUESTS_PER_MINUTE:
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}

  worker:
    <<: *worker
    environment: *environment

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    environment:
      <<: *environment
      TEXSENSE_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  database:
  files:
