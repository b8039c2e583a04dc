//! Keeping links to what is blocked out of answers. They are judged as they are read, so an entry holds at once for
//! pages that were stored before it, and no later reading of those can bring a link back.

use std::collections::{BTreeSet, HashSet};

use url::{Position, Url};

use super::Blocklist;
use super::reach::ROWS;
use crate::database::Conn;
use crate::sql::{Sql, sql};
use crate::{NamespaceId, PageRow, Passage, Result};

const URLS_A_QUERY: usize = 500;

/// Takes out the links that the namespace's blocklist names, and those that a crawl found to lead to what it blocks.
pub(crate) async fn withhold(conn: &mut Conn, namespace: &NamespaceId, passages: &mut [Passage]) -> Result<()> {
    if passages.iter().all(|passage| passage.links.0.is_empty()) {
        return Ok(());
    }
    let with_entries = "SELECT account, name FROM namespaces n WHERE id = $1
                        AND EXISTS (SELECT 1 FROM blocklist b WHERE b.account = n.account AND b.namespace = n.name)";
    let Some((account, name)) = conn.optional::<(String, String)>(sql!(with_entries, namespace)).await? else {
        return Ok(());
    };
    let list = Blocklist::read(conn, &account, &name).await?;
    let links = passages.iter().flat_map(|passage| &passage.links.0);
    let urls: BTreeSet<String> = links.flat_map(|link| addresses(&link.url)).collect();
    let mut blocked = HashSet::new();
    for batch in Vec::from_iter(urls).chunks(URLS_A_QUERY) {
        blocked.extend(blocked_among(conn, namespace, &list, batch).await?);
    }
    for passage in passages {
        passage.links.0.retain(|link| !addresses(&link.url).iter().any(|url| blocked.contains(url)));
    }
    Ok(())
}

/// A link's address, and any that it hands to a viewer or a forwarding service, in the form that crawls record.
fn addresses(link: &str) -> Vec<String> {
    let Some(url) = Url::parse(link).ok().filter(Url::has_host) else {
        // An e-mail address or a telephone number is matched as a file's name is.
        return vec![format!("/{link}")];
    };
    let values = url.query_pairs().map(|(_, value)| value).filter(|value| value.contains(['/', '.']));
    let handed_on: Vec<Url> = values.filter_map(|value| url.join(&value).ok()).collect();
    let recorded = |url: &Url| {
        let query = &url[Position::AfterPath..Position::AfterQuery];
        format!("{}{query}", url[..Position::AfterPath].trim_end_matches('/'))
    };
    handed_on.iter().chain([&url]).map(recorded).collect()
}

/// The rows of the namespace's reports that gave no document, in the words of their index.
fn passed_over(columns: &str, namespace: &NamespaceId) -> Sql {
    let select =
        format!("SELECT DISTINCT {columns} FROM pages WHERE outcome IN ('out_of_scope', 'duplicate') AND {ROWS}");
    sql!(select, namespace)
}

async fn blocked_among(
    conn: &mut Conn,
    namespace: &NamespaceId,
    list: &Blocklist,
    urls: &[String],
) -> Result<Vec<String>> {
    let redirects = passed_over("url, leads_to", namespace).push(" AND leads_to IS NOT NULL").and_in("url", urls);
    let redirects: Vec<(String, String)> = conn.all(redirects).await?;
    // A report stays as it is when an entry is removed, so a page that has a document again is no longer blocked.
    let turned_away = format!(
        " AND detail LIKE '%{}' AND NOT EXISTS (SELECT 1 FROM documents d
                WHERE d.namespace_id = $1 AND d.source_url = pages.url AND d.status = 'ready')",
        PageRow::BLOCKED
    );
    let reached = urls.iter().chain(redirects.iter().map(|(_, to)| to));
    let reported: Vec<String> =
        conn.column(passed_over("url", namespace).push(&turned_away).and_in("url", reached)).await?;

    let is_blocked = |url: &String| reported.contains(url) || list.matches(url);
    let leading_there = redirects.iter().filter(|(_, to)| is_blocked(to)).map(|(from, _)| from);
    Ok(urls.iter().filter(|url| is_blocked(url)).chain(leading_there).cloned().collect())
}
