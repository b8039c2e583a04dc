# Two nodes on PostgreSQL and S3: the layout that scripts/cluster-test runs without containers.
# This file is not run by the project's CI, which has no container engine.
x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: citewell
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?choose a secret}

x-node: &node
  build: ..
  restart: unless-stopped
  environment:
    <<: *s3-keys
    AWS_ENDPOINT: http://s3:8333
    CITEWELL_BLOB_URL: s3://citewell
    CITEWELL_DATABASE_URL: postgres://citewell:${DATABASE_PASSWORD:?choose a password}@database/citewell
  depends_on:
    database: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

services:
  node-1:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
  node-2:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username citewell
      interval: 2s
      retries: 30
  s3:
    image: chrislusf/seaweedfs
    restart: unless-stopped
    command: server -dir=/data -s3 -master.telemetry=false
    environment: *s3-keys
    volumes: ["s3:/data"]
  bucket:
    image: curlimages/curl
    depends_on: [s3]
    # A bucket that already exists answers 409, which is why this does not use --fail.
    command: >
      --retry 30 --retry-connrefused --retry-delay 2 --aws-sigv4 aws:amz:us-east-1:s3
      --user citewell:${S3_SECRET} --request PUT http://s3:8333/citewell

volumes:
  database:
  s3:
