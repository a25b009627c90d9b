# Not yet run: no container engine was at hand.
# Put LANDFALL_SECRET_KEY and POSTGRES_PASSWORD in deploy/.env first (each: openssl rand -hex 32).
name: landfall

services:
  landfall:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 40s
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: "3000"
      LANDFALL_WEBHOOK_PORT: "3001"
      DATABASE_URL: postgresql://landfall:${POSTGRES_PASSWORD:?set it in .env}@postgres/landfall
      LANDFALL_SECRET_KEY: ${LANDFALL_SECRET_KEY:?set it in .env}
    volumes:
      - files:/home/node/files
    ports:
      - 127.0.0.1:3000:3000
      - 127.0.0.1:3001:3001
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: landfall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username landfall
      interval: 2s
      retries: 30

volumes:
  files:
  postgres:
