//! Turning away a waiting document that the blocklist covers. Its text is first known when it is about to be published.

use data_encoding::HEXLOWER;

use super::{publish, remove};
use crate::blocklist::Trace;
use crate::database::Conn;
use crate::sql::sql;
use crate::{Blocklist, Document, Indexed, Namespace, PageRow, Result, SourceType};

const BLOCKED_UPLOAD: &str = "The blocklist covers this file, so it was not kept.";

/// Removes the document if it is blocked, and tells whether it was.
pub(super) async fn turn_away(
    tx: &mut Conn,
    namespace: &Namespace,
    document: &Document,
    indexed: &Indexed,
) -> Result<bool> {
    let list = Blocklist::read(tx, &namespace.account, &namespace.name).await?;
    if list.is_empty() {
        return Ok(false);
    }
    let is_upload = document.source_type == SourceType::Upload;
    let bytes = document.upload_digest.as_ref().and_then(|digest| HEXLOWER.decode(digest.as_bytes()).ok());
    let text = Trace::text(indexed.chunks.iter().map(|chunk| &chunk.text));
    let mut is_blocked = is_upload && list.matches_upload(document.path());
    for trace in bytes.as_deref().map(Trace::bytes).into_iter().chain([text]) {
        is_blocked |= trace.is_blocked(tx, &namespace.account, &namespace.name).await?;
    }
    if !is_blocked {
        return Ok(false);
    }
    if is_upload {
        publish::fail(tx, document, BLOCKED_UPLOAD, BLOCKED_UPLOAD).await?;
    } else {
        // A blocked page is no error of its crawl.
        let report = "UPDATE pages SET outcome = 'out_of_scope', sight = 'left_out', detail = $3, link_text = '',
                      document_id = NULL WHERE job_id = $1 AND document_id = $2";
        tx.execute(sql!(report, document.job_id, document.id, PageRow::BLOCKED)).await?;
        tx.execute(sql!("UPDATE documents SET status = 'failed' WHERE id = $1", document.id)).await?;
    }
    remove::documents(tx, std::slice::from_ref(&document.id)).await?;
    Ok(true)
}
