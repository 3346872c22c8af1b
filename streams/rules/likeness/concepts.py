"""Different words for one concern, which a small general model does not know to be related.

Each line is one concern, named by its first entry. It stays narrow: two lines on security are still two concerns.
An entry is one word, or two joined by a hyphen, which also match in the other order or written as one.
"""

from itertools import pairwise

from streams.rules.likeness.words import stem

_CONCERNS = """
    rate-limiting ratelimit rate-limiter token-bucket leaky-bucket throttle throttler slowapi
    password-hashing bcrypt argon2 argon2id scrypt pbkdf2 passlib
    dark-mode dark-theme color-scheme light-mode theme-toggle theme-switcher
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
    access-control rbac abac role-based casbin
    cors cross-origin preflight allow-origin
    csrf xsrf samesite request-forgery
    xss sanitize-html dompurify site-scripting escape-html
    encryption encrypt decrypt aes gcm cipher fernet
    certificates tls ssl mtls x509 letsencrypt certbot acme
    feature-flags feature-toggle kill-switch launchdarkly gradual-rollout
    caching memoize memoization lru ttl cache-invalidation eviction
    http-caching etag cache-control
    text-search tsvector tsquery bm25 tfidf inverted-index fts lucene
    fuzzy-matching levenshtein edit-distance fuzzy jaro rapidfuzz
    embeddings vector-search vector-database pgvector faiss hnsw semantic-search cosine-similarity nearest-neighbor
    email-delivery smtp smtplib spf dkim dmarc deliverability nodemailer
    push-notifications apns fcm web-push vapid
    websockets socketio
    webrtc peer-connection stun sdp ice-candidate
    scheduled-jobs cron crontab periodic-task apscheduler
    schema-migrations database-migration alembic flyway liquibase alter-table schema-change
    connection-pooling pgbouncer hikari pool-size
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
    image-resizing thumbnail downscale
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
    news-feeds rss atom-feed
    deep-links universal-links app-links url-scheme
    bot-detection captcha recaptcha hcaptcha turnstile
    biometrics face-id touch-id fingerprint-unlock
    passwordless magic-link
    optimistic-locking optimistic-concurrency version-column lost-update
    sql-injection prepared-statement parameterized-query
    collaborative-editing crdt operational-transform yjs automerge
    split-testing ab-test experiment-variant
    message-signatures hmac webhook-signature signing-secret
    text-messages sms twilio
    circuit-breakers bulkhead resilience4j hystrix
    bookkeeping double-entry ledger journal-entry
    app-purchases storekit play-billing paywall iap
    autoscaling autoscaler hpa scale-out
    backups pg-dump disaster-recovery
    secret-storage keychain keystore secrets-manager key-vault
    structured-logging structlog json-logs correlation-id
    code-splitting bundle-size tree-shaking dynamic-import
    keyboard-shortcuts hotkey keybinding keymap
    event-streams sse eventsource server-sent
    user-provisioning scim directory-sync ldap
    gradual-deploys blue-green canary-release zero-downtime rolling-update
    recommendations recommender collaborative-filtering
    lazy-loading intersection-observer
    cookie-consent consent-banner
    load-testing k6 locust jmeter gatling
    profiling flamegraph flame-graph pprof profiler
    memory-leaks heap-dump valgrind
    error-reporting crashlytics bugsnag rollbar error-tracking
    multi-tenancy tenant-isolation rls
    barcodes qr qrcode ean13 zxing
    calendar-files icalendar ics ical rrule
    text-recognition ocr tesseract
    speech-synthesis tts
"""


def _keys(parts: list[str]) -> set[str]:
    return {stem("".join(parts)), " ".join(sorted(map(stem, parts)))}


_CONCERN_OF = {
    key: line.split()[0].replace("-", " ")
    for line in _CONCERNS.strip().splitlines()
    for entry in line.split()
    for key in _keys(entry.split("-"))
}


def concerns_in(names: list[list[str]]) -> dict[str, frozenset[str]]:
    """Each concern that these runs of words name, with the stems that name it."""
    found: dict[str, frozenset[str]] = {}
    for name in names:
        for parts in (*([word] for word in name), *map(list, pairwise(name))):
            for key in sorted(_keys(parts) & _CONCERN_OF.keys()):
                found[_CONCERN_OF[key]] = found.get(_CONCERN_OF[key], frozenset()) | {*map(stem, parts)}
    return found
