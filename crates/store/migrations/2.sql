-- The day on which a news item came out, as YYYY-MM-DD.
ALTER TABLE documents ADD COLUMN published TEXT;
