//! A link that is in scope leads to the allowed host, and every link survives being stored.

#![no_main]

use citewell_crawl::{Scope, Target};

libfuzzer_sys::fuzz_target!(|link: &str| {
    let page = Target::parse("http://Court.test/a/b?c").unwrap();
    let scope = Scope::new(std::slice::from_ref(&page), &[], &[], &["*?print=*".into()]);
    let Ok(target) = page.join(link) else { return };
    if scope.check(&target, false).is_ok() {
        assert_eq!((target.url().host_str(), target.url().port()), (Some("court.test"), None));
        assert!(scope.respell(&target.shareable()).is_some());
    }
    assert_eq!(Target::parse(&target.to_string()).as_ref(), Ok(&target));
});
