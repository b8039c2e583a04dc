-- One schema for both databases. {key} stands for text that sorts by its bytes, and {bytes} for binary data.
-- Times are milliseconds since 1970. No column numbers itself, so a backup restores into either database.

CREATE TABLE accounts (
    name {key} PRIMARY KEY,
    created_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id {key} PRIMARY KEY,
    account {key} NOT NULL REFERENCES accounts,
    digest {bytes} NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    namespaces TEXT NOT NULL,
    rpm BIGINT NOT NULL,
    daily_tokens BIGINT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE sessions (
    digest {bytes} PRIMARY KEY,
    key_id {key} NOT NULL REFERENCES api_keys,
    expires_at BIGINT NOT NULL
);

CREATE TABLE counters (
    name {key} PRIMARY KEY,
    used BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE audit (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX audit_by_age ON audit (account, created_at, id);

CREATE TABLE namespaces (
    id {key} PRIMARY KEY,
    account {key} NOT NULL REFERENCES accounts,
    name {key} NOT NULL,
    index_id {key} NOT NULL,
    embedder TEXT NOT NULL DEFAULT '',
    version BIGINT NOT NULL DEFAULT 0,
    pruned_version BIGINT NOT NULL DEFAULT 0,
    next_chunk BIGINT NOT NULL DEFAULT 0,
    chunk_count BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    UNIQUE (account, name)
);

CREATE TABLE blocklist (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    namespace {key} NOT NULL,
    pattern TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX blocklist_by_age ON blocklist (account, namespace, created_at, id);

CREATE TABLE sources (
    id {key} PRIMARY KEY,
    account {key} NOT NULL REFERENCES accounts,
    namespace {key} NOT NULL,
    request TEXT NOT NULL,
    interval_minutes BIGINT NOT NULL,
    next_run_at BIGINT NOT NULL,
    last_job_id {key},
    attention TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX sources_by_age ON sources (account, created_at, id);
CREATE INDEX sources_by_turn ON sources (next_run_at);

CREATE TABLE jobs (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    namespace {key} NOT NULL,
    namespace_id {key} NOT NULL REFERENCES namespaces,
    kind TEXT NOT NULL,
    request TEXT NOT NULL,
    source_id {key},
    idempotency_key {key},
    status TEXT NOT NULL,
    taken BIGINT NOT NULL DEFAULT 0,
    indexed_count BIGINT NOT NULL DEFAULT 0,
    failed_count BIGINT NOT NULL DEFAULT 0,
    requests BIGINT NOT NULL DEFAULT 0,
    known_pages BIGINT,
    removed BIGINT NOT NULL DEFAULT 0,
    held BIGINT NOT NULL DEFAULT 0,
    failure TEXT,
    attention TEXT,
    attempt BIGINT NOT NULL DEFAULT 0,
    setbacks BIGINT NOT NULL DEFAULT 0,
    owner {key},
    lease_until BIGINT NOT NULL DEFAULT 0,
    spent_ms BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    finished_at BIGINT
);
CREATE INDEX jobs_by_age ON jobs (account, created_at, id);
CREATE INDEX jobs_by_status ON jobs (status, account);
CREATE INDEX jobs_by_idempotency_key ON jobs (idempotency_key);

CREATE TABLE job_errors (
    job_id {key} NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    subject TEXT NOT NULL,
    document_id {key},
    error TEXT NOT NULL,
    PRIMARY KEY (job_id, position)
);

CREATE TABLE pages (
    job_id {key} NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    url TEXT NOT NULL,
    linked_as TEXT NOT NULL,
    link_text TEXT NOT NULL,
    depth BIGINT NOT NULL,
    found_on TEXT,
    outcome TEXT NOT NULL,
    detail TEXT,
    http_status BIGINT,
    document_id {key},
    PRIMARY KEY (job_id, position)
);

CREATE TABLE documents (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    namespace {key} NOT NULL,
    namespace_id {key} NOT NULL REFERENCES namespaces,
    job_id {key} NOT NULL,
    filename TEXT NOT NULL,
    source_type TEXT NOT NULL,
    source_url {key},
    format TEXT NOT NULL,
    charset TEXT,
    title TEXT,
    warnings TEXT NOT NULL DEFAULT '[]',
    status TEXT NOT NULL,
    error TEXT,
    first_chunk BIGINT NOT NULL DEFAULT 0,
    chunk_count BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX documents_by_age ON documents (account, created_at, id);
CREATE INDEX documents_by_namespace ON documents (account, namespace, created_at, id);
CREATE INDEX documents_by_status ON documents (account, status, created_at, id);
CREATE INDEX documents_by_url ON documents (namespace_id, source_url);
CREATE INDEX documents_by_job ON documents (job_id, status);

-- What a refresh needs to know of a crawled document.
CREATE TABLE origins (
    document_id {key} PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    answered_url TEXT NOT NULL,
    page_position BIGINT NOT NULL,
    depth BIGINT NOT NULL,
    text_digest {bytes} NOT NULL,
    moved_from TEXT NOT NULL,
    checked_at BIGINT NOT NULL,
    gone_in_job {key},
    moved_to {key},
    held_since BIGINT,
    memo TEXT NOT NULL
);
CREATE INDEX origins_by_removal ON origins (gone_in_job);

-- A namespace numbers its chunks in the order of their commits and never reuses a number,
-- so an index finds what was added by number, and only removals need a log.
CREATE TABLE chunks (
    namespace_id {key} NOT NULL,
    number BIGINT NOT NULL,
    document_id {key} NOT NULL,
    digest BIGINT NOT NULL,
    page BIGINT,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    vector {bytes} NOT NULL,
    PRIMARY KEY (namespace_id, number)
);
CREATE INDEX chunks_by_digest ON chunks (namespace_id, digest, number);

CREATE TABLE removals (
    namespace_id {key} NOT NULL,
    version BIGINT NOT NULL,
    first_chunk BIGINT NOT NULL,
    chunk_count BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (namespace_id, version)
);

-- Stored copies whose rows are gone, until the copies are gone too.
CREATE TABLE doomed_copies (
    document_id {key} PRIMARY KEY
);

CREATE TABLE webhooks (
    id {key} PRIMARY KEY,
    account {key} NOT NULL REFERENCES accounts,
    url TEXT NOT NULL,
    events TEXT NOT NULL,
    secret TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_age ON webhooks (account, created_at, id);

CREATE TABLE deliveries (
    id {key} PRIMARY KEY,
    webhook_id {key} NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    job_id {key} NOT NULL REFERENCES jobs ON DELETE CASCADE,
    event TEXT NOT NULL,
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    last_error TEXT,
    owner {key},
    due_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_age ON deliveries (webhook_id, created_at, id);
CREATE INDEX deliveries_by_turn ON deliveries (status, due_at);
CREATE INDEX deliveries_by_job ON deliveries (job_id);

CREATE TABLE bots (
    account {key} NOT NULL REFERENCES accounts,
    id {key} NOT NULL,
    namespaces TEXT NOT NULL,
    settings TEXT NOT NULL,
    publishable_key {key} NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (account, id)
);

CREATE TABLE question_counts (
    account {key} NOT NULL,
    bot_id {key} NOT NULL,
    day BIGINT NOT NULL,
    answered BIGINT NOT NULL,
    unanswered BIGINT NOT NULL,
    PRIMARY KEY (account, bot_id, day),
    FOREIGN KEY (account, bot_id) REFERENCES bots ON DELETE CASCADE
);

CREATE TABLE unanswered (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    bot_id {key} NOT NULL,
    question TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    FOREIGN KEY (account, bot_id) REFERENCES bots ON DELETE CASCADE
);
CREATE INDEX unanswered_by_age ON unanswered (account, bot_id, created_at, id);
