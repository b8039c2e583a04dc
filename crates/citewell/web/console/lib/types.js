// The parts of the API's objects that the console reads. /openapi.json has the whole of each.

/**
 * @typedef {object} Session
 * @property {string} csrf_token
 * @property {string} account
 * @property {string[]} scopes
 * @property {string[]} namespaces Empty if the key may use them all.
 * @property {boolean} can_render
 * @property {boolean} has_language_model
 * @property {{asked: number, failed: number, last_failed_at: string, last_cause: string} | null} language_model_warning
 */

/**
 * @typedef {object} Source
 * @property {string} id
 * @property {string} namespace
 * @property {string[]} seed_urls
 * @property {string[]} allowed_domains
 * @property {string[]} include_paths
 * @property {string[]} exclude_paths
 * @property {number} max_pages
 * @property {number} max_depth
 * @property {number} rate_limit_rps
 * @property {boolean} respect_robots_txt
 * @property {boolean} use_sitemaps
 * @property {string} render
 * @property {number} interval_minutes
 * @property {boolean} paused
 * @property {string | null} needs_attention
 * @property {string | null} last_crawl_job_id
 * @property {string} next_run_at
 */

/**
 * @typedef {object} Crawl
 * @property {string} crawl_job_id
 * @property {string} status
 * @property {string} namespace
 * @property {string[]} seed_urls
 * @property {number} max_pages
 * @property {number} pages_crawled
 * @property {number} pages_indexed
 * @property {number} pages_removed
 * @property {string | null} needs_attention
 * @property {{url: string, error: string}[]} errors
 * @property {string | null} source_id
 * @property {string} created_at
 * @property {string | null} finished_at
 */

/** @typedef {Crawl & {outcomes: Record<string, number>, changes: Record<string, number>}} CrawlSummary */

/**
 * @typedef {object} CrawlPage
 * @property {string} url
 * @property {string} outcome
 * @property {string | null} detail
 * @property {string | null} change
 * @property {number | null} http_status
 * @property {string | null} found_on
 * @property {string | null} document_id
 */

/**
 * @typedef {object} Doc
 * @property {string} id
 * @property {string} namespace
 * @property {string} filename
 * @property {string | null} source_url
 * @property {string} status
 * @property {number} chunk_count
 * @property {string | null} error
 * @property {string} updated_at
 * @property {DocDetails} details
 */

/**
 * @typedef {object} DocDetails
 * @property {string | null} title
 * @property {string} path
 * @property {boolean} failed_redaction
 * @property {string | null} source_id
 * @property {string | null} confirmed_at
 * @property {string | null} failing_since
 * @property {string | null} held_since
 */

/**
 * @typedef {object} ReplacedFile
 * @property {string} id
 * @property {string} namespace
 * @property {string} path
 * @property {string | null} replaced_by
 * @property {string} uploaded_at
 * @property {string} expires_at
 */

/** One text in other languages, by ISO 639-1 code. @typedef {Record<string, string>} Translations */

/** @typedef {{questions: string[], answer: string, translations?: Translations, expires_at: string | null}} StaffAnswer */

/** @typedef {{id: string, enabled: boolean, text: string | null, translations: Translations, examples: string[]}} Topic */

/** @typedef {{greeting: string, disclaimer: string, starters: string[], contact: string, fallback: string}} Wording */

/**
 * @typedef {object} Stock
 * @property {string[]} languages The codes of those that a bot can have texts in.
 * @property {Record<string, Record<string, string>>} texts By language, then by the name of a text or the id of a topic.
 */

/**
 * @typedef {object} Bot
 * @property {string} id
 * @property {string} name
 * @property {string} publishable_key
 * @property {string[]} namespaces
 * @property {string} instructions
 * @property {string} greeting
 * @property {string} fallback
 * @property {string} disclaimer
 * @property {string} contact
 * @property {string[]} starters
 * @property {Record<string, {[Name in keyof Wording]?: Wording[Name] | null}>} translations
 * @property {Topic[]} topics
 * @property {string[]} allowed_origins
 * @property {boolean} quote_only
 * @property {boolean} list_sources
 * @property {StaffAnswer[]} staff_answers
 * @property {number} keep_unanswered_days
 * @property {number} visitor_rpm
 * @property {number} daily_cap
 */

/**
 * @typedef {object} Citation
 * @property {number} index
 * @property {string} document_id
 * @property {string} source_filename
 * @property {string | null} link
 * @property {string | null} title
 * @property {number | null} page
 * @property {string} quote
 */

/** @typedef {{title: string, link: string | null}} Suggestion */

/**
 * @typedef {object} Candidate
 * @property {string} document_id
 * @property {string} source_filename
 * @property {string} heading
 * @property {number | null} page
 * @property {string} text
 * @property {number} probability
 * @property {boolean} chosen
 */

/**
 * @typedef {object} Explanation
 * @property {string} reason
 * @property {string} read_as
 * @property {number} answers_from
 * @property {number} suggests_from
 * @property {Candidate[]} candidates
 */

/**
 * @typedef {object} Reply
 * @property {{message: {content: string}}[]} choices
 * @property {string} outcome
 * @property {string | null} topic
 * @property {string} language
 * @property {(string | null)[]} paragraph_languages
 * @property {Citation[]} citations
 * @property {Suggestion[]} suggestions
 * @property {Explanation} explanation
 */

/**
 * What a page is given when it is opened.
 * @typedef {object} Visit
 * @property {Session} session
 * @property {string[]} params The parts of the path that its route captured.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborted when the page is left.
 */

export {};
