# See docs/guides/deploying.md. There are no default secrets: it does not start until .env has them.
name: podmate

x-podmate: &podmate
  # The gateway alone builds it: several builds of one tag race. No registry has it, so it is never pulled.
  image: podmate
  pull_policy: never
  restart: unless-stopped
  init: true
  volumes: [snapshots:/data, models:/cache]
  depends_on:
    kafka: {condition: service_healthy}
    mongo: {condition: service_healthy}
  environment:
    PODMATE_KAFKA: kafka:9092
    PODMATE_KAFKA_SASL: PLAIN
    PODMATE_KAFKA_USERNAME: podmate
    PODMATE_KAFKA_PASSWORD: ${KAFKA_PASSWORD:?set it in .env, to letters and digits}
    PODMATE_MONGO: mongodb://podmate:${MONGO_PASSWORD:?set it in .env, to letters and digits}@mongo:27017/?authSource=admin
    PODMATE_METRICS_TOKEN: ${PODMATE_METRICS_TOKEN:?set it in .env}
    # Published beyond loopback, the gateway serves TLS itself, unless a proxy is named.
    PODMATE_PUBLISHED_ON: ${BIND_ADDRESS:-127.0.0.1}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-}
    PODMATE_MODEL: ${PODMATE_MODEL:-}
    GEMINI_API_KEY: ${GEMINI_API_KEY:-}
    LIVEKIT_URL: ws://livekit:7880
    LIVEKIT_PUBLIC_URL: ${LIVEKIT_PUBLIC_URL:?set it in .env, to where browsers reach LiveKit}
    LIVEKIT_API_KEY: podmate
    LIVEKIT_API_SECRET: ${LIVEKIT_API_SECRET:?set it in .env, to 32 letters and digits or more}
  healthcheck:
    # A process renews this file every few seconds once it is ready.
    test: [CMD-SHELL, 'test -n "$$(find "$$PODMATE_READY_FILE" -mmin -1)"']
    interval: 15s
    start_period: 2m

services:
  kafka:
    image: apache/kafka:4.2.1
    restart: unless-stopped
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CLIENT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CLIENT
      # On Linux, any account of the host can reach a container's ports, published or not.
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_CLIENT_PLAIN_SASL_JAAS_CONFIG: &account >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="podmate"
        password="${KAFKA_PASSWORD:?set it in .env, to letters and digits}"
        user_podmate="${KAFKA_PASSWORD:?set it in .env, to letters and digits}";
      KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *account
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With no replica to recover from, an acknowledged record is safe only once it is on disk.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      # Frames must be gone within a minute.
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 5000
    healthcheck:
      # Kafka opens this port last. Its own tools would need the password in a file.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"]
      interval: 15s
      start_period: 2m

  mongo:
    image: mongo:8.0
    restart: unless-stopped
    volumes: [mongo:/data/db]
    environment:
      MONGO_INITDB_ROOT_USERNAME: podmate
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?set it in .env, to letters and digits}
      # MongoDB 8's allocator crashes on Linux 6.19 to 7.0 without this.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    healthcheck:
      # By its name: while it sets up its user, it answers on loopback alone.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.runCommand({ping: 1})"]
      interval: 30s
      start_period: 1m

  livekit:
    image: livekit/livekit-server:v1.13.5
    restart: unless-stopped
    ports: ["${BIND_ADDRESS:-127.0.0.1}:7880:7880", 7881:7881, 7882:7882/udp]
    environment:
      LIVEKIT_CONFIG: |
        port: 7880
        rtc: {tcp_port: 7881, udp_port: 7882, node_ip: "${LIVEKIT_NODE_IP:?set it in .env, to this host's IP address}"}
        keys: {podmate: "${LIVEKIT_API_SECRET:?set it in .env, to 32 letters and digits or more}"}
    healthcheck:
      test: [CMD, wget, --quiet, --spider, http://127.0.0.1:7880]
      interval: 15s

  gateway:
    <<: *podmate
    build: {context: ., args: {EXTRAS: "${IMAGE_EXTRAS:-room,voice}"}}
    command: [serve, --host=0.0.0.0, --port=8740, "--public-url=${PUBLIC_URL:?set it in .env, to where members reach Podmate}"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:8740:8740"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8740/readyz', timeout=15)"]
      interval: 15s
      start_period: 1m

  decide: {<<: *podmate, command: [worker, decide]}
  publish: {<<: *podmate, command: [worker, publish]}
  project: {<<: *podmate, command: [worker, project]}
  match: {<<: *podmate, command: [worker, match]}
  vision: {<<: *podmate, command: [worker, vision]}
  deliver: {<<: *podmate, command: [worker, deliver], stop_grace_period: 15s}
  room: {<<: *podmate, command: [room, --all]}

volumes:
  kafka:
  mongo:
  snapshots:
  models:
