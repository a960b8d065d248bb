# Put footnote.yml and its model files in ./config, and the secrets in ./.env. See docs/operations.md.
name: footnote

x-footnote: &footnote
  build: .
  init: true
  restart: unless-stopped
  # Longer than a worker takes to drain, hand back its runs and send its last answers.
  stop_grace_period: 40s
  env_file: .env
  environment:
    PORT: "3000"
    FOOTNOTE_CONFIG: /config/footnote.yml
    FOOTNOTE_LEDGER_URL: postgres://footnote:${LEDGER_PASSWORD:?Set LEDGER_PASSWORD in .env, in letters and digits}@postgres/footnote
    FOOTNOTE_REDIS_URL: redis://redis
  volumes:
    - ./config:/config:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/readyz').then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  bot:
    <<: *footnote
    command: [serve, --role, bot]
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *footnote
    command: [serve, --role, worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: footnote
      POSTGRES_PASSWORD: ${LEDGER_PASSWORD}
    volumes:
      - ledger:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, footnote]
      interval: 5s
      timeout: 3s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # The ledger is the truth, so the queue needs no disk.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s
      retries: 12

volumes:
  ledger:
