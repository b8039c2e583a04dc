-- What format 3 notes as it goes, worked out for rows that were written before it.
UPDATE origins SET
    confirmed_at = (SELECT d.updated_at FROM documents d WHERE d.id = origins.document_id),
    source_id = (SELECT j.source_id FROM documents d JOIN jobs j ON j.id = d.job_id WHERE d.id = origins.document_id),
    linked_as = (
        SELECT d.source_url FROM documents d JOIN pages p ON p.job_id = d.job_id AND p.position = origins.page_position
        WHERE d.id = origins.document_id AND d.format <> 'html' AND p.link_text <> ''
    );
UPDATE pages SET leads_to = substr(detail, 17, length(detail) - 17) WHERE outcome = 'duplicate';
