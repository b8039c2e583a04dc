//! robots.txt, read once for each origin of a job (RFC 9309).

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use robotxt::Robots;
use tokio::sync::OnceCell;
use url::Origin;

use crate::fetch::Fetcher;
use crate::{Skip, Target};

const PRODUCT: &str = "citewell";

type Rules = Result<Arc<Robots>, Skip>;

#[derive(Default)]
pub(crate) struct RobotsCache(Mutex<HashMap<Origin, Arc<OnceCell<Rules>>>>);

impl RobotsCache {
    /// The rules of the target's origin, or why nothing there may be fetched.
    pub async fn rules(&self, fetcher: &Fetcher, target: &Target) -> Rules {
        let cell =
            self.0.lock().expect("nothing panics under this lock").entry(target.url().origin()).or_default().clone();
        cell.get_or_init(|| fetch(fetcher, target)).await.clone()
    }

    pub async fn check(&self, fetcher: &Fetcher, target: &Target) -> Result<(), Skip> {
        if self.rules(fetcher, target).await?.is_url_allowed(target.url()) { Ok(()) } else { Err(Skip::Robots) }
    }
}

async fn fetch(fetcher: &Fetcher, site: &Target) -> Rules {
    // The RFC has redirects followed even to another host.
    let (_, reply) = fetcher.get(site.join("/robots.txt")?, |_| true).await.map_err(|skip| match skip {
        Skip::Unreachable(why) => {
            Skip::Unreachable(format!("robots.txt could not be read, so nothing on the host may be fetched. {why}"))
        }
        other => other,
    })?;
    if reply.status.is_server_error() {
        return Err(Skip::RobotsFailed(reply.status.as_u16()));
    }
    Ok(Arc::new(parse(&reply.body)))
}

/// The library takes `User-agent: citewell/1.0` for another product, so the version is turned into a comment.
fn parse(text: &[u8]) -> Robots {
    let mut text = text.to_vec();
    for line in text.split_mut(|byte| b"\r\n".contains(byte)) {
        let lower = line.to_ascii_lowercase();
        if lower.windows(11).any(|word| word == b"user-agent:")
            && let Some(slash) = line.iter_mut().find(|byte| **byte == b'/')
        {
            *slash = b'#';
        }
    }
    Robots::parse(&text, PRODUCT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_group_is_found_behind_a_bom_and_with_a_version() {
        let robots = parse(
            "\u{feff}User-agent: CiteWell/1.0\r\nDisallow: /a/b\r\n\r\nUser-agent: *\r\nDisallow: /\r\n".as_bytes(),
        );
        assert_eq!(["/a/b", "/a"].map(|path| robots.is_allowed(path)), [false, true]);
    }

    #[test]
    fn the_group_of_a_product_with_a_shorter_name_is_not_ours() {
        assert!(parse(b"User-agent: cite\nDisallow: /\n").is_allowed("/a"));
    }
}
