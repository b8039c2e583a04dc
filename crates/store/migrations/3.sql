-- Files, and what is read from them.

-- When a document may next be read again from its stored copy, which takes out the hidden text that earlier releases
-- kept. The default is "now", so it also holds for the rows of an older backup. Files hide more than pages, and go first.
ALTER TABLE documents ADD COLUMN reread_at BIGINT NOT NULL DEFAULT 0;
UPDATE documents SET reread_at = 1 WHERE format = 'html';
CREATE INDEX documents_to_reread ON documents (status, reread_at);

-- 1 for a PDF that has live text under a redaction.
ALTER TABLE documents ADD COLUMN failed_redaction BIGINT NOT NULL DEFAULT 0;

-- The name by which an upload is replaced, and the SHA-256 of its bytes. Earlier formats kept neither.
ALTER TABLE documents ADD COLUMN upload_path {key};
ALTER TABLE documents ADD COLUMN upload_digest TEXT;
-- 1 for an upload that replaces its earlier namesakes.
ALTER TABLE documents ADD COLUMN replaces BIGINT NOT NULL DEFAULT 0;
CREATE INDEX uploads_by_name ON documents (namespace_id, filename) WHERE source_type = 'upload';

-- Uploads that are no longer documents, and whose stored copies are kept for a while. Each keeps its document's id.
CREATE TABLE replaced_files (
    id {key} PRIMARY KEY,
    account {key} NOT NULL,
    namespace {key} NOT NULL,
    namespace_id {key} NOT NULL REFERENCES namespaces,
    filename TEXT NOT NULL,
    path TEXT NOT NULL,
    format TEXT NOT NULL,
    replaced_by {key},
    uploaded_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX replaced_files_by_age ON replaced_files (account, created_at, id);

-- Refresh: whose a page is, when it was last seen well, and the link that last led to a file.
ALTER TABLE origins ADD COLUMN source_id {key};
ALTER TABLE origins ADD COLUMN confirmed_at BIGINT;
ALTER TABLE origins ADD COLUMN failing_since BIGINT;
ALTER TABLE origins ADD COLUMN linked_as TEXT;
CREATE INDEX origins_by_source ON origins (source_id);

-- What a run saw of each URL, and what that did to the document which the URL had before.
ALTER TABLE pages ADD COLUMN earlier_id {key};
ALTER TABLE pages ADD COLUMN sight TEXT;
ALTER TABLE pages ADD COLUMN leads_to TEXT;
ALTER TABLE pages ADD COLUMN change TEXT;

ALTER TABLE jobs ADD COLUMN cancelled_at BIGINT;
ALTER TABLE sources ADD COLUMN paused_at BIGINT;

-- Where each page linked when it was last read. URLs are kept as digests of eight bytes.
CREATE TABLE page_links (
    namespace_id {key} NOT NULL,
    page BIGINT NOT NULL,
    links {bytes} NOT NULL,
    PRIMARY KEY (namespace_id, page)
);

-- Digests of what an entry of a blocklist deleted, to know it at another address.
CREATE TABLE block_traces (
    block_id {key} NOT NULL REFERENCES blocklist ON DELETE CASCADE,
    kind TEXT NOT NULL,
    digest {bytes} NOT NULL,
    PRIMARY KEY (block_id, kind, digest)
);
CREATE INDEX block_traces_by_digest ON block_traces (digest);

-- The links in a chunk's text, as JSON.
ALTER TABLE chunks ADD COLUMN links TEXT NOT NULL DEFAULT '[]';
-- To tell whether a link leads to something that is blocked under another address.
CREATE INDEX pages_passed_over ON pages (url) WHERE outcome IN ('out_of_scope', 'duplicate');
