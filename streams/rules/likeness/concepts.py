"""Different words for one concern, which a small general model does not know to be related.

Each line is one concern, named by its first entry. It stays narrow: two lines on security are still two concerns.
An entry is one word, or two joined by a hyphen.
"""

from streams.rules.likeness.words import stem

_CONCERNS = """
    rate-limiting ratelimit rate-limiter token-bucket leaky-bucket throttle throttler slowapi
    password-hashing hash-password bcrypt argon2 argon2id scrypt pbkdf2 passlib
    dark-mode dark-theme color-scheme light-mode theme-toggle toggle-theme theme-switcher
    pagination paginate paginator keyset next-page infinite-scroll load-more page-token
    time-zones timezone daylight-saving dst utc zoneinfo pytz tzdata
    retries retry backoff jitter tenacity
    localization i18n l10n pluralization plural gettext i18next formatjs
    accessibility a11y aria wcag screen-reader focus-trap voiceover
    two-factor 2fa mfa totp otp pyotp multi-factor authenticator-app
    passkeys webauthn fido2
    oauth oauth2 pkce openid oidc authorization-code authlib
    saml single-sign sso
    jwt web-token refresh-token jwks jsonwebtoken
    access-control rbac abac role-based casbin has-permission
    cors cross-origin preflight allow-origin allowed-origins
    csrf xsrf samesite request-forgery
    xss sanitize-html dompurify site-scripting escape-html
    encryption encrypt decrypt aes gcm cipher fernet
    certificates tls ssl mtls x509 letsencrypt certbot acme
    feature-flags feature-toggle kill-switch launchdarkly gradual-rollout
    caching memoize memoization lru ttl cache-invalidation eviction
    http-caching etag cache-control
    text-search tsvector tsquery bm25 tfidf inverted-index fts search-index lucene
    fuzzy-matching levenshtein edit-distance fuzzy jaro rapidfuzz
    embeddings vector-search vector-database pgvector faiss hnsw semantic-search cosine-similarity nearest-neighbor
    email-delivery smtp smtplib spf dkim dmarc deliverability nodemailer
    push-notifications apns fcm web-push vapid
    websockets socketio
    webrtc peer-connection stun sdp ice-candidate
    scheduled-jobs cron crontab periodic-task apscheduler
    schema-migrations database-migration alembic flyway liquibase alter-table schema-change
    connection-pooling pgbouncer hikari pgxpool pool-size
    idempotency idempotent exactly-once deduplication dedupe
    distributed-locks redlock advisory-lock leader-election
    graceful-shutdown sigterm
    health-checks healthz liveness readiness
    distributed-tracing opentelemetry otel jaeger zipkin traceparent
    geolocation haversine latitude longitude geohash geospatial great-circle postgis geocode gps
    sales-tax vat gst tax-rate
    money currency decimal-rounding minor-units
    subscription-billing proration prorate dunning recurring-payment
    file-uploads multipart presigned resumable-upload chunked-upload
    image-resizing thumbnail resize-image downscale
    video-encoding transcode ffmpeg hls h264 bitrate
    speech-recognition stt transcribe transcription whisper
    drag-drop draggable dnd droppable sortable
    virtual-lists virtualized-list virtual-scroll react-window
    offline-use service-worker pwa workbox precache
    search-engines seo sitemap robots-txt opengraph
    pathfinding dijkstra shortest-path astar
    compression gzip zstd brotli zlib
    spreadsheets xlsx excel openpyxl
    scraping scraper crawler crawl scrapy
    undo-redo undo-stack command-pattern
    state-machines fsm statechart xstate
    personal-data gdpr pii anonymize redact
"""

CONCERN_OF = {
    stem(entry.replace("-", "")): line.split()[0].replace("-", " ")
    for line in _CONCERNS.strip().splitlines()
    for entry in line.split()
}
