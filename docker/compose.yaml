# Kinesia in parts. It needs four secrets in .env, beside this file: see docs/deployment.md.
# Any other KINESIA_ setting in that file reaches every part.
name: kinesia

x-health: &health
  interval: 15s
  timeout: 10s
  start_period: 5m  # The first start downloads the networks.

x-kinesia: &kinesia
  build: &build
    context: ..
    dockerfile: docker/Dockerfile
    target: cpu
  env_file: [{path: .env, required: false}]
  environment: &settings
    KINESIA_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379
    KINESIA_DATABASE_URL: postgresql://kinesia:${POSTGRES_PASSWORD:?}@postgres:5432/kinesia
    KINESIA_STORAGE_URL: s3://kinesia
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: kinesia
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
  volumes: [networks:/cache]
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}
    s3: {condition: service_healthy}
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

x-worker: &worker
  <<: *kinesia
  healthcheck:
    <<: *health
    test: [CMD, kinesia, worker, --check]
  command: [worker]

services:
  api:
    <<: *kinesia
    command: [api]
    environment:
      <<: *settings
      KINESIA_API_KEY: ${KINESIA_API_KEY:?}
      KINESIA_PORT: 8000
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *health
      test: [CMD, kinesia, api, --check]

  infer:
    <<: *worker
    environment: {<<: *settings, KINESIA_QUEUES: infer}

  slow:
    <<: *worker
    environment: {<<: *settings, KINESIA_QUEUES: slow}

  jobs:
    <<: *worker
    environment: {<<: *settings, KINESIA_QUEUES: jobs}
    build:
      <<: *build
      args: {EXTRAS: "postgres,s3${JOBS_EXTRAS:+,${JOBS_EXTRAS}}"}

  # Images pass through it, so it never saves, and keeps no slow log.
  redis:
    image: redis:7.2-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?}
      - --save
      - ""
      - --appendonly
      - "no"
      - --maxmemory
      - 2gb
      - --maxmemory-policy
      - noeviction
      - --slowlog-log-slower-than
      - "-1"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -u, "redis://redis:6379", ping]
    restart: unless-stopped

  postgres:
    image: postgres:17-bookworm
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: kinesia
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [records:/var/lib/postgresql/data]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, -d, "postgresql://kinesia@postgres:5432/kinesia"]
    restart: unless-stopped

  # Only its S3 gateway asks for credentials, so the rest listens on loopback. It makes the bucket
  # at the first upload.
  s3:
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -s3
      - -ip=127.0.0.1
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -volume.max=0
      - -volume.preStopSeconds=1
      - -master.volumeSizeLimitMB=256
      - -master.volumePreallocate=false
      - -master.electionTimeout=1s
      - -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: kinesia
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    volumes: [files:/data]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://s3:8333/healthz"]
    restart: unless-stopped

volumes:
  records:
  files:
  networks:
