# docs/deployment.md explains this file. Both secrets come from .env, and have no default.
name: texsense

x-environment: &environment
  TEXSENSE_DATABASE_URL: postgresql://texsense@postgres/texsense?connect_timeout=5
  # Apart from the URL, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}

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
  command: [texsense, worker]
  healthcheck:
    disable: true # it has no port; the metric texsense_workers counts the live ones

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
      TEXSENSE_PUBLIC_SEARCH: ${TEXSENSE_PUBLIC_SEARCH:-false}
      TEXSENSE_PUBLIC_CLASSIFY: ${TEXSENSE_PUBLIC_CLASSIFY:-false}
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
